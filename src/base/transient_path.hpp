#pragma once

#include <filesystem>

namespace ridge {

// Removes whatever is at a path, with all below it, when the object goes or a signal such as
// Ctrl-C ends the process. A signal that is ignored or handled otherwise stays so.
class TransientPath {
 public:
  explicit TransientPath(const std::filesystem::path& path);
  ~TransientPath();
  TransientPath(const TransientPath&) = delete;
  TransientPath& operator=(const TransientPath&) = delete;

  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }

 private:
  std::filesystem::path path_;
  size_t slot_ = 0;
};

}  // namespace ridge
