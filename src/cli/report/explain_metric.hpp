#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/report/workload_options.hpp"

namespace ridge {

// Prints the definition, value and inputs of each metric that `tokens` name, in each workload.
void ExplainInWorkloads(const Invocation& invocation, const WorkloadOptions& workloads,
                        const std::vector<std::string>& tokens);

}  // namespace ridge
