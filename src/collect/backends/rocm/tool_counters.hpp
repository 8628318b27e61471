#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "record/records.hpp"

// The SDK's tool reads only counters that have a definition, and reports no instance numbers. So
// each column of a plan becomes a derived counter of its own, with a single value.
namespace ridge::collect {

struct ToolCounters {
  std::vector<std::vector<std::string>> passes;  // The derived counters to ask for.
  std::vector<std::string> unknown;              // Events of any pass that the SDK lacks.
};

// Short, since the names of all passes may have to fit in one environment variable.
std::string ToolCounterName(size_t pass, size_t position);

// Writes the definitions in the folder `installed`, and those of the plan's first `pass_count`
// passes on `device`, to `folder`, for ROCPROFILER_METRICS_PATH. Throws Error.
ToolCounters DefineToolCounters(const record::Plan& plan, size_t pass_count,
                                const record::Device& device,
                                const std::filesystem::path& installed,
                                const std::filesystem::path& folder);

}  // namespace ridge::collect
