#include "base/transient_path.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <string_view>

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::array kEndingSignals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

// What a handler may read at any moment. A path that finds no slot goes only with its object.
struct Slot {
  std::atomic<bool> is_taken = false;
  std::atomic<pid_t> owner = 0;  // Once `path` is set. A forked copy removes nothing.
  std::array<char, PATH_MAX> path{};
};
std::array<Slot, 32> slots;

// Makes only system calls, as a signal handler must. Follows no link.
void RemoveTree(int parent, const char* name) {
  // Another thread may still be adding to a folder.
  constexpr int kAttempts = 4;
  if (unlinkat(parent, name, 0) == 0) return;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    alignas(dirent64) std::array<char, 4096> entries;
    for (long size; (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
      for (long at = 0; at < size;) {
        const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
        const std::string_view child = entry->d_name;
        if (child != "." && child != "..") RemoveTree(folder, entry->d_name);
        at += entry->d_reclen;
      }
    }
    close(folder);
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno != ENOTEMPTY) return;
  }
}

void RemoveAllAndEnd(int signal) {
  for (const Slot& slot : slots) {
    if (slot.owner == getpid()) RemoveTree(AT_FDCWD, slot.path.data());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void HandleEndingSignals() {
  for (const int signal : kEndingSignals) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = RemoveAllAndEnd;
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

TransientPath::TransientPath(const fs::path& path) : path_(fs::absolute(path)) {
  HandleEndingSignals();
  while (slot_ < slots.size() && slots[slot_].is_taken.exchange(true)) ++slot_;
  if (slot_ == slots.size() || path_.native().size() >= PATH_MAX) return;
  Slot& slot = slots[slot_];
  slot.path[path_.native().copy(slot.path.data(), PATH_MAX)] = '\0';
  slot.owner = getpid();
}

TransientPath::~TransientPath() {
  RemoveTree(AT_FDCWD, path_.c_str());
  if (slot_ == slots.size()) return;
  slots[slot_].owner = 0;
  slots[slot_].is_taken = false;
}

}  // namespace ridge
