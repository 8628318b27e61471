#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "import/rocprofv3/process_readers.hpp"
#include "record/records.hpp"

namespace ridge::collect {

// Stores in `code_folder` the code objects of the `launched` kernels, and lists them in `log`.
// ROCm's tool writes no code, but its JSON says which files the program loaded it from.
void KeepToolCode(const LoadedCode& code, const std::set<std::string>& launched,
                  const std::filesystem::path& code_folder, record::ProcessLog& log);

}  // namespace ridge::collect
