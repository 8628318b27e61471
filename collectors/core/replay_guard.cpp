#include "core/replay_guard.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/job_rank.hpp"
#include "base/thread_id.hpp"
#include "core/background.hpp"

namespace ridge::collector {
namespace {

struct Thread {
  std::string name;
  bool is_running = false;
};

// Oldest first. The caller goes under the collector's name.
std::vector<Thread> ListThreads() {
  std::vector<Thread> threads;
  std::error_code unreadable;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", unreadable)) {
    try {
      const std::string facts = ReadSmallFile(task.path() / "stat");  // "4711 (name) S ..."
      const size_t open = facts.find('(');
      const size_t close = facts.rfind(')');
      const bool is_caller = task.path().filename() == std::to_string(ThreadId());
      threads.push_back({is_caller ? kThreadName : facts.substr(open + 1, close - open - 1),
                         facts.compare(close, 3, ") R") == 0});
    } catch (const Error&) {
      // It has just ended.
    }
  }
  if (unreadable) threads.push_back({"unknown", true});
  return threads;
}

std::vector<Thread> OtherThreadsOfProgram() {
  constexpr std::string_view kEventHandler = "cuda-EvtHandlr";
  std::vector<Thread> threads = ListThreads();
  // With the first context comes a helper that keeps the program's name, just before this one.
  const auto handler = std::ranges::find(threads, kEventHandler, &Thread::name);
  if (handler != threads.end() && handler - threads.begin() > 1) threads.erase(handler - 1);
  std::erase_if(threads, [&](const Thread& thread) {
    return thread.name == kThreadName || thread.name == kEventHandler ||
           thread.name.starts_with("cuda0");
  });
  return threads;
}

}  // namespace

ReplayGuard::ReplayGuard()
    : is_shared_(RankFromEnvironment().value_or(JobRank{.size = 1}).size != 1) {}

// Frameworks pin a few bytes to fetch single numbers from the GPU, and have pools of idle threads.
// Data loaders pin whole buffers.
void ReplayGuard::NoteHostMemory(size_t bytes) {
  constexpr size_t kLargestScalar = 16;
  (bytes <= kLargestScalar ? has_host_scalars_ : has_host_buffers_) = true;
}

const char* ReplayGuard::Objection() const {
  if (is_shared_) return "other processes or devices may write to the program's memory";
  if (!has_host_scalars_ && !has_host_buffers_) return nullptr;
  const bool may_write = std::ranges::any_of(OtherThreadsOfProgram(), [&](const Thread& thread) {
    return thread.is_running || has_host_buffers_;
  });
  return may_write ? "other threads may write to pinned or managed memory" : nullptr;
}

}  // namespace ridge::collector
