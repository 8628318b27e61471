#include "core/replay_guard.hpp"

#include <filesystem>
#include <string>

#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/job_rank.hpp"
#include "core/background.hpp"

namespace ridge::collector {
namespace {

enum class OtherThreads { kNone, kAsleep, kRunning };

// Of the program's own, as opposed to the driver's and the collector's.
OtherThreads FindOtherThreads() {
  std::error_code unreadable;
  const std::filesystem::directory_iterator tasks("/proc/self/task", unreadable);
  OtherThreads found = unreadable ? OtherThreads::kRunning : OtherThreads::kNone;
  for (const std::filesystem::directory_entry& task : tasks) {
    if (task.path().filename() == std::to_string(gettid())) continue;
    std::string facts;  // "4711 (name) S ..."
    try {
      facts = ReadSmallFile(task.path() / "stat");
    } catch (const Error&) {
      continue;  // It has just ended.
    }
    const size_t open = facts.find('(');
    const size_t close = facts.rfind(')');
    const std::string name = facts.substr(open + 1, close - open - 1);
    if (name == kThreadName || name == "cuda-EvtHandlr" || name.starts_with("cuda0")) continue;
    if (facts.compare(close, 3, ") R") == 0) return OtherThreads::kRunning;
    found = OtherThreads::kAsleep;
  }
  return found;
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
  const OtherThreads others = FindOtherThreads();
  const bool may_write =
      others == OtherThreads::kRunning || (others == OtherThreads::kAsleep && has_host_buffers_);
  return may_write ? "other threads may write to pinned or managed memory" : nullptr;
}

}  // namespace ridge::collector
