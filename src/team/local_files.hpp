#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/privacy.hpp"
#include "base/temporary_folder.hpp"
#include "store/workload/workload.hpp"

namespace ridge::team {

struct LocalFile {
  std::string name;            // Relative to the recording's folder.
  std::filesystem::path path;  // The file, or a copy of it without what is private.
};

// Hears of each further piece of a file that is stored.
using Progress = std::function<void(size_t bytes)>;

// The files of one recording as they are to be stored.
class LocalFiles {
 public:
  // `path` is as -p takes it.
  LocalFiles(const std::filesystem::path& path, Privacy privacy);

  // In the order of their own names.
  [[nodiscard]] const std::vector<LocalFile>& Files() const { return files_; }
  // The same files, as they are and under their own names.
  [[nodiscard]] const std::vector<LocalFile>& Originals() const { return originals_; }
  // What -p must add to the folder of these files to pick the same recording; mostly nothing.
  [[nodiscard]] const std::string& Selector() const { return selector_; }
  // What was changed or left out.
  [[nodiscard]] const std::vector<Note>& Notes() const { return notes_; }

 private:
  void Scrub(const std::set<std::filesystem::path>& recordings, Privacy privacy);
  void RenameHosts();

  TemporaryFolder copies_;
  std::vector<LocalFile> originals_;
  std::vector<LocalFile> files_;
  std::string selector_;
  std::vector<Note> notes_;
};

}  // namespace ridge::team
