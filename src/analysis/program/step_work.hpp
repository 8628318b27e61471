#pragma once

#include <functional>

#include "analysis/program/summary.hpp"

namespace ridge::timeline {

// The time of the GPU work that any thread launched while its process was in one of `steps`, which
// are ranges of a thread. It reads the timeline once more.
double GpuTimeOfSteps(const Timeline& timeline, const Steps& steps, const Window& window,
                      const std::function<bool(const Event&)>& counts);

}  // namespace ridge::timeline
