#pragma once

#include <memory>

#include "store/timeline/timeline.hpp"
#include "store/workload/workload.hpp"

namespace ridge::timeline {

// The workload's own timeline if it has one. Otherwise its dispatches that have times, on a queue
// for each process, GPU and stream. DispatchFinder leads back to them.
std::shared_ptr<const Timeline> TimelineOf(const std::shared_ptr<const Workload>& workload);

}  // namespace ridge::timeline
