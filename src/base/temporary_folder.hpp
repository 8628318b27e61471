#pragma once

#include <filesystem>
#include <optional>

#include "base/transient_path.hpp"

namespace ridge {

// A new folder that only this user can enter. It is removed with the object, by a signal that
// ends the process or, after SIGKILL, when the next is made beside it.
class TemporaryFolder {
 public:
  // In `parent`, or else in $TMPDIR. Throws Error.
  explicit TemporaryFolder(std::filesystem::path parent = {});
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& Path() const { return folder_->Path(); }

 private:
  std::optional<TransientPath> folder_;
  int lock_ = -1;
};

}  // namespace ridge
