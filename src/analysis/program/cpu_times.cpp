#include "analysis/program/cpu_times.hpp"

#include <unordered_map>

#include "analysis/program/summary_lists.hpp"
#include "base/format.hpp"

namespace ridge::timeline {
namespace {

// The innermost function that is not the standard library's way to a lock.
std::string WaitingFunction(const std::vector<std::string>& stack) {
  const auto own = std::find_if(stack.rbegin(), stack.rend(), [](std::string_view name) {
    name = name.substr(0, name.find_first_of("<("));
    return name.find("std::") == std::string_view::npos && !name.starts_with("__gthread");
  });
  return own != stack.rend() ? *own : stack.empty() ? "" : stack.back();
}

}  // namespace

void CpuTimes::AddSample(const Event& sample) {
  sampled_ns_[sample.stack] += sample.value;
  tracks_[sample.track].sampled_ns += sample.value;
}

void CpuTimes::AddWait(const Event& wait) {
  AddTo(waits_[{wait.kind, wait.stack}], wait);
  if (wait.kind != EventKind::kLockWait) return;
  tracks_[wait.track].mutex_ns += static_cast<double>(wait.duration_ns);
}

void CpuTimes::AddOffCpu(const Event& slice) {
  ThreadTime& thread = tracks_[slice.track];
  ++thread.switches;
  (slice.flags & kPreempted ? thread.preempted_ns : thread.blocked_ns) +=
      static_cast<double>(slice.duration_ns);
}

std::vector<FunctionTime> CpuTimes::Functions() const {
  struct Sum {
    uint32_t name = 0;
    uint32_t file = 0;
    double self_ns = 0;
    double total_ns = 0;
    uint32_t hottest_stack = 0;
    uint32_t counted_stack = 0;  // A function that calls itself counts once.
  };
  const std::vector<StackFrame>& stacks = tables_.Stacks();
  std::unordered_map<uint64_t, Sum> by_name;  // And file.
  const auto sum_of = [&](const StackFrame& frame) -> Sum& {
    return by_name[uint64_t{frame.file} << 32 | frame.name];
  };
  for (uint32_t stack = 1; stack < stacks.size(); ++stack) {
    const double time_ns = sampled_ns_[stack];
    if (!(time_ns > 0)) continue;
    Sum& leaf = sum_of(stacks[stack]);
    if (leaf.self_ns == 0 || time_ns > sampled_ns_[leaf.hottest_stack]) leaf.hottest_stack = stack;
    leaf.name = stacks[stack].name;
    leaf.file = stacks[stack].file;
    leaf.self_ns += time_ns;
    for (uint32_t frame = stack; frame != 0; frame = stacks[frame].parent) {
      Sum& sum = sum_of(stacks[frame]);
      if (std::exchange(sum.counted_stack, stack) != stack) sum.total_ns += time_ns;
    }
  }
  std::vector<Sum> sums;
  for (const auto& [name, sum] : by_name) {
    if (sum.self_ns > 0) sums.push_back(sum);
  }
  KeepGreatest(sums, [](const Sum& sum) { return std::pair(sum.self_ns, sum.name); });
  std::vector<FunctionTime> functions;
  functions.reserve(sums.size());
  for (const Sum& sum : sums) {
    const std::string& name = tables_.Names()[sum.name];
    functions.push_back({sum.file == 0 ? name : Format("{} ({})", name, tables_.Names()[sum.file]),
                         sum.self_ns, sum.total_ns, tables_.NamesOfStack(sum.hottest_stack)});
  }
  return functions;
}

std::vector<WaitTotal> CpuTimes::Waits() const {
  std::vector<WaitTotal> waits;
  for (const auto& [key, total] : waits_) {
    WaitTotal& wait = waits.emplace_back(total);
    wait.is_mutex = key.first == EventKind::kLockWait;
    wait.stack = tables_.NamesOfStack(key.second);
    wait.name = WaitingFunction(wait.stack);
  }
  KeepGreatest(waits,
               [](const WaitTotal& wait) { return std::pair(wait.is_mutex, wait.total_ns); });
  return waits;
}

std::vector<ThreadTime> CpuTimes::Threads() const {
  std::map<std::pair<uint32_t, uint64_t>, ThreadTime> by_id;
  for (uint32_t i = 0; i < tracks_.size(); ++i) {
    const Track& track = tables_.Tracks()[i];
    const ThreadTime& part = tracks_[i];
    if (part.sampled_ns == 0 && part.mutex_ns == 0 && part.switches == 0) continue;
    ThreadTime& thread = by_id[{track.process, track.id}];
    thread.process = tables_.Processes()[track.process];
    if (track.kind == TrackKind::kThread) thread.label = tables_.TrackLabel(i);
    thread.sampled_ns += part.sampled_ns;
    thread.blocked_ns += part.blocked_ns;
    thread.preempted_ns += part.preempted_ns;
    thread.switches += part.switches;
    thread.mutex_ns += part.mutex_ns;
  }
  std::vector<ThreadTime> threads;
  for (auto& [id, thread] : by_id) {
    if (!thread.label.empty()) threads.push_back(std::move(thread));
  }
  KeepGreatest(threads,
               [](const ThreadTime& thread) { return thread.sampled_ns + thread.mutex_ns; });
  return threads;
}

void CpuTimes::Finish(Summary& summary) const {
  summary.sampled_ns = std::reduce(sampled_ns_.begin(), sampled_ns_.end());
  summary.functions = Functions();
  summary.waits = Waits();
  summary.threads = Threads();
}

}  // namespace ridge::timeline
