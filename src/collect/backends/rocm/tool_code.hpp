#pragma once

#include <filesystem>

#include "record/records.hpp"

namespace ridge::collect {

// Stores in `code_folder` the code objects of the kernels that `log` has launches of, and lists
// them there. ROCm's tool writes no code, but its JSON says which files the program loaded it from.
void KeepToolCode(const std::filesystem::path& json, const std::filesystem::path& code_folder,
                  record::ProcessLog& log);

}  // namespace ridge::collect
