#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ridge::collector::cuda {

// Where CUPTI may be, likeliest first: the Python environment of `program`; then, latest version
// first, the loader's path, toolkits and the shell's Python environments. `driver_version` is as in
// 13000, or 0 without a driver.
std::vector<std::string> CuptiCandidates(const std::filesystem::path& program, int driver_version);

}  // namespace ridge::collector::cuda
