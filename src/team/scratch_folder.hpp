#pragma once

#include <filesystem>

namespace ridge::team {

// A private folder under $TMPDIR that goes with the object. Those that killed processes left
// behind are removed when the next is made.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace ridge::team
