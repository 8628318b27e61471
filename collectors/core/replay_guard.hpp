#pragma once

#include <atomic>
#include <cstddef>

namespace ridge::collector {

// Kernel replay restores all memory that the GPU can reach, pinned host memory too, and so undoes
// what anyone else wrote to it meanwhile. This knows whether anyone could. Any thread may call it.
class ReplayGuard {
 public:
  ReplayGuard();

  // From now on other processes or devices may write to the program's memory.
  void NoteSharing() { is_shared_ = true; }
  // The program has allocated pinned or managed memory.
  void NoteHostMemory(size_t bytes);

  // Why a launch by this thread must not be replayed now, or null.
  [[nodiscard]] const char* Objection() const;

 private:
  std::atomic<bool> is_shared_;
  std::atomic<bool> has_host_scalars_ = false;
  std::atomic<bool> has_host_buffers_ = false;
};

}  // namespace ridge::collector
