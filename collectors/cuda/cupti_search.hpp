#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ridge::collector::cuda {

// Where CUPTI may be, likeliest first: the loader's path, toolkits, and the Python environments of
// `program` and the shell. `driver_version` is as in 13000, or 0 without a driver.
std::vector<std::string> CuptiCandidates(const std::filesystem::path& program, int driver_version);

}  // namespace ridge::collector::cuda
