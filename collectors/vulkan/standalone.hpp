#pragma once

#include "core/tracer.hpp"

namespace ridge::collector::vulkan {

// For programs that no launcher can start, as on Android. It starts a profile in
// FOLDER/process-PID, where FOLDER is the system property debug.ridge.output or, on other systems,
// the variable RIDGE_VULKAN_OUTPUT. Without one, or after a failure that it logs, it gives null.
Tracer* StartStandalone();

}  // namespace ridge::collector::vulkan
