#pragma once

#include <filesystem>

namespace ridge {

// A new folder that only this user can enter. It is removed with the object or, if its process
// is killed, when the next is made beside it.
class TemporaryFolder {
 public:
  // In `parent`, or else in $TMPDIR. Throws Error.
  explicit TemporaryFolder(std::filesystem::path parent = {});
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace ridge
