#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

namespace ridge::collector {

// Kernel replay restores the memory that the driver knows, pinned host memory too. So it undoes
// what anyone else wrote there meanwhile, and repeats the kernel's writes to any other memory. This
// knows whether either could happen. Any thread may call it.
class ReplayGuard {
 public:
  ReplayGuard();

  // For the rest of the process's life. `reason` completes "not replayed, as ...".
  void Forbid(std::string reason);
  // The program has memory that both its threads and the GPU can write to.
  void NoteHostMemory() { has_host_memory_ = true; }
  // The program has put memory on this GPU, or opened memory to it.
  void NoteMemoryOf(int gpu);

  // Why a launch by this thread must not be replayed now; empty if it may be.
  [[nodiscard]] std::string Objection();

 private:
  std::atomic<bool> has_host_memory_ = false;
  std::mutex mutex_;
  std::string reason_;
  std::optional<int> gpu_;
};

}  // namespace ridge::collector
