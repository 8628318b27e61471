#pragma once

#include <filesystem>

#include "collect/backends/rocm/tool_counters.hpp"
#include "record/session.hpp"

namespace ridge::collect {

// Turns the JSON files that the SDK's tool left in `folder` into the run in `settings.run_folder`,
// keeping the launches that the settings select. `asked` is what the tool was told to count of the
// settings' plan. Returns the number of processes. Throws Error.
uint32_t ConvertToolOutput(const std::filesystem::path& folder, const record::Settings& settings,
                           const ToolCounters& asked);

}  // namespace ridge::collect
