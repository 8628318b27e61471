#include "core/ranges.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <string_view>

#include <pthread.h>
#include <unistd.h>

#include "base/thread_id.hpp"
#include "core/tracer.hpp"

namespace ridge::collector {
namespace {

// Shows a range in the trace, if there is one.
class Traced {
 public:
  Traced(uint32_t (Tracer::*track)(), std::string_view name)
      : tracer_(Tracer::Get()),
        handle_(tracer_ ? tracer_->OpenRange((tracer_->*track)(), name) : 0) {}

  // A forked child may close a range that is its parent's.
  void Close() const {
    if (tracer_ && tracer_ == Tracer::Get()) tracer_->CloseRange(handle_);
  }

 private:
  Tracer* tracer_;
  uint64_t handle_;
};

struct Pushed {
  const void* domain;
  std::string name;
  Traced traced;
};

struct Started {
  std::string name;
  Traced traced;
};

struct Ranges {
  std::mutex mutex;
  std::map<pid_t, std::vector<Pushed>> by_thread;  // Only threads that have some.
  std::map<uint64_t, Started> started;
  uint64_t last_id = 0;
};

std::atomic<bool> any_range_used = false;

// Never destroyed, as programs launch kernels and close ranges while they exit.
Ranges& TheRanges() {
  static Ranges* const ranges = [] {
    any_range_used = true;
    // A child that is forked while another thread holds the lock would wait for ever.
    const auto unlock = [] { TheRanges().mutex.unlock(); };
    pthread_atfork([] { TheRanges().mutex.lock(); }, unlock, unlock);
    return new Ranges;
  }();
  return *ranges;
}

pid_t ThisThread() {
  thread_local const pid_t id = ThreadId();
  return id;
}

// PyTorch runs backward passes on threads of its own while the caller waits inside its ranges.
bool WorksForMainThread() {
  thread_local const bool is_autograd = [] {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    return std::string_view(name.data()).starts_with("pt_autograd");
  }();
  return is_autograd;
}

int Depth(const std::vector<Pushed>& stack, const void* domain) {
  return static_cast<int>(std::ranges::count(stack, domain, &Pushed::domain));
}

}  // namespace

int PushRange(const void* domain, std::string name) {
  const Traced traced(&Tracer::ThisThread, name);
  Ranges& ranges = TheRanges();
  const std::lock_guard lock(ranges.mutex);
  std::vector<Pushed>& stack = ranges.by_thread[ThisThread()];
  stack.push_back({domain, std::move(name), traced});
  return Depth(stack, domain) - 1;
}

int PopRange(const void* domain) {
  Ranges& ranges = TheRanges();
  const std::lock_guard lock(ranges.mutex);
  const auto thread = ranges.by_thread.find(ThisThread());
  if (thread == ranges.by_thread.end()) return -1;
  std::vector<Pushed>& stack = thread->second;
  const int depth = Depth(stack, domain) - 1;
  const auto innermost = std::ranges::find(stack.rbegin(), stack.rend(), domain, &Pushed::domain);
  if (innermost != stack.rend()) {
    innermost->traced.Close();
    stack.erase(std::next(innermost).base());
  }
  if (stack.empty()) ranges.by_thread.erase(thread);
  return depth;
}

uint64_t StartRange(std::string name) {
  const Traced traced(&Tracer::Process, name);
  Ranges& ranges = TheRanges();
  const std::lock_guard lock(ranges.mutex);
  ranges.started.emplace(++ranges.last_id, Started{std::move(name), traced});
  return ranges.last_id;
}

void EndRange(uint64_t id) {
  Ranges& ranges = TheRanges();
  const std::lock_guard lock(ranges.mutex);
  if (const auto range = ranges.started.extract(id)) range.mapped().traced.Close();
}

void Mark(std::string_view name) {
  Tracer* tracer = Tracer::Get();
  if (!tracer) return;
  tracer->Add({.begin_ns = Tracer::Now(),
               .track = tracer->ThisThread(),
               .name = tracer->Name(name),
               .kind = record::EventKind::kMark});
}

std::vector<std::string> OpenRanges() {
  std::vector<std::string> names;
  if (!any_range_used) return names;
  Ranges& ranges = TheRanges();
  const std::lock_guard lock(ranges.mutex);
  const auto add_thread = [&](pid_t id) {
    const auto thread = ranges.by_thread.find(id);
    if (thread == ranges.by_thread.end()) return;
    for (const Pushed& range : thread->second) names.push_back(range.name);
  };
  for (const auto& [id, range] : ranges.started) names.push_back(range.name);
  if (WorksForMainThread()) {
    static const pid_t main_thread = getpid();
    add_thread(main_thread);
  }
  add_thread(ThisThread());
  return names;
}

}  // namespace ridge::collector
