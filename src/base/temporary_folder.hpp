#pragma once

#include <filesystem>

namespace ridge {

// A new folder that only this user can enter. It is removed with the object.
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
};

}  // namespace ridge
