#pragma once

#include <csignal>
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

// While it lives, the calling thread takes no signal, and threads that it starts never do.
class BlockedSignals {
 public:
  BlockedSignals();
  ~BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t before_{};
};

}  // namespace ridge
