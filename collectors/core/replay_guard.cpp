#include "core/replay_guard.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/format.hpp"
#include "base/job_rank.hpp"
#include "core/threads.hpp"

namespace ridge::collector {
namespace {

namespace fs = std::filesystem;

// Network cards, disks and cameras can write to memory without the GPU's driver being told.
std::optional<std::string> OpenDeviceThatMayWrite() {
  constexpr auto kHarmless = std::to_array<std::string_view>({"/dev/null",
                                                              "/dev/zero",
                                                              "/dev/full",
                                                              "/dev/random",
                                                              "/dev/urandom",
                                                              "/dev/tty",
                                                              "/dev/pts/",
                                                              "/dev/ptmx",
                                                              "/dev/console",
                                                              "/dev/shm/",
                                                              "/dev/dxg",
                                                              "/dev/nvidiactl",
                                                              "/dev/nvidia-uvm",
                                                              "/dev/nvidia-caps",
                                                              "anon_inode:[eventfd]",
                                                              "anon_inode:[eventpoll]",
                                                              "anon_inode:[timerfd]",
                                                              "anon_inode:[signalfd]",
                                                              "anon_inode:[pidfd]",
                                                              "anon_inode:inotify",
                                                              "anon_inode:[perf_event]"});
  std::error_code unreadable;
  for (const fs::path& descriptor : fs::directory_iterator("/proc/self/fd", unreadable)) {
    std::error_code closed;
    std::string file = fs::read_symlink(descriptor, closed);
    const bool is_device = file.starts_with("/dev/") || file.starts_with("anon_inode:");
    const bool is_gpu = file.substr(0, file.find_last_not_of("0123456789") + 1) == "/dev/nvidia";
    if (is_device && !is_gpu &&
        std::ranges::none_of(kHarmless, [&](auto start) { return file.starts_with(start); })) {
      return file;
    }
  }
  return unreadable ? std::optional("a file that Ridge cannot see") : std::nullopt;
}

}  // namespace

ReplayGuard::ReplayGuard() {
  if (RankFromEnvironment().value_or(JobRank{.size = 1}).size != 1)
    Forbid("other ranks may write to the program's memory");
}

void ReplayGuard::Forbid(std::string reason) {
  const std::lock_guard lock(mutex_);
  if (reason_.empty()) reason_ = std::move(reason);
}

void ReplayGuard::NoteMemoryOf(int gpu) {
  std::unique_lock lock(mutex_);
  const bool is_another = std::exchange(gpu_, gpu).value_or(gpu) != gpu;
  lock.unlock();
  if (is_another) Forbid("other GPUs may write to the program's memory");
}

std::string ReplayGuard::Objection() {
  if (const std::lock_guard lock(mutex_); !reason_.empty()) return reason_;
  if (has_host_memory_ && !AreOtherThreadsParked())
    return "other threads may write to pinned or managed memory";
  if (const std::optional<std::string> device = OpenDeviceThatMayWrite())
    return Format("the program has opened {}, which may write to its memory", *device);
  return "";
}

}  // namespace ridge::collector
