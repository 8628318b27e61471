#pragma once

#include <memory>

#include "vulkan/sink.hpp"

namespace ridge::collector::vulkan {

// For programs that no launcher can start, as on Android. It writes a workload to
// FOLDER/process-PID, where FOLDER is the system property debug.ridge.output or, on other systems,
// the variable RIDGE_VULKAN_OUTPUT. Without one, or after a failure that it logs, it keeps nothing.
std::unique_ptr<Sink> MakeStandaloneSink();

}  // namespace ridge::collector::vulkan
