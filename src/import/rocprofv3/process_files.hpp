#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "import/recording.hpp"
#include "import/rocprofv3/process_readers.hpp"

namespace ridge {

// What rocprofv3 wrote for one process: the files in one folder that start with one prefix.
struct ProcessFiles {
  std::filesystem::path folder;
  std::string prefix;  // The process id, or what `-o` said.
  ProcessCsvFiles csv;
  std::filesystem::path database;
  std::filesystem::path json;
  bool has_pc_samples = false;  // Of which only the JSON tells the addresses.

  // The file that the dispatches are read from, of the forms that hold the same. Without
  // dispatches, one with other events; empty if there is none either.
  [[nodiscard]] const std::filesystem::path& MainFile() const;
  [[nodiscard]] bool HasCsv(const std::filesystem::path& file) const;
  [[nodiscard]] Contents GetContents() const;
  [[nodiscard]] Run Read(ProcessRequest request) const;
};

// Takes rocprofv3's files out of `files`, which are in natural order. Processes that have no file
// of dispatches are left out, unless none has one.
std::vector<ProcessFiles> TakeProcessFiles(std::vector<std::filesystem::path>& files);

}  // namespace ridge
