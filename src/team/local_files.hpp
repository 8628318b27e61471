#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/temporary_folder.hpp"
#include "workload/workload.hpp"

namespace ridge::team {

struct LocalFile {
  std::string name;            // Relative to the recording's folder.
  std::filesystem::path path;  // The file, or a copy of it without secrets.
};

// The files of one recording as they are to be stored.
class LocalFiles {
 public:
  // `path` is as -p takes it.
  explicit LocalFiles(const std::filesystem::path& path);

  // In the order of their names.
  [[nodiscard]] const std::vector<LocalFile>& Files() const { return files_; }
  [[nodiscard]] int64_t Bytes() const { return bytes_; }
  // What -p must add to the folder of these files to pick the same recording; mostly nothing.
  [[nodiscard]] const std::string& Selector() const { return selector_; }
  // What was masked or left out.
  [[nodiscard]] const std::vector<Note>& Notes() const { return notes_; }

 private:
  void Add(const std::filesystem::path& root, const std::string& name);

  TemporaryFolder copies_;
  std::vector<LocalFile> files_;
  int64_t bytes_ = 0;
  std::string selector_;
  std::vector<Note> notes_;
};

}  // namespace ridge::team
