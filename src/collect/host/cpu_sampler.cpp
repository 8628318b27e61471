#include "collect/host/cpu_sampler.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <vector>

#include <linux/perf_event.h>

#include "record/session.hpp"

namespace ridge::collect {
namespace {

using timeline::EventKind;
using timeline::TrackKind;

// Removes a value from the front of `bytes`.
template <typename T>
T Next(std::string_view& bytes) {
  T value{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  return value;
}

std::string Text(std::string_view bytes) { return std::string(bytes.substr(0, bytes.find('\0'))); }

// The records' fields, as perf_event_open(2) lists them.
struct TaskFields {
  int32_t pid, parent_pid, thread_id, parent_thread_id;
};
struct NameFields {
  int32_t pid, thread_id;
};
struct MappingFields {
  int32_t pid, thread_id;
  uint64_t address, size, offset;
};
struct LossFields {
  uint64_t id, count;
};

}  // namespace

CpuSampler::CpuSampler(int samples_per_second, TraceRecorder& recorder, CallStacks& stacks)
    : period_ns_(1'000'000'000 / samples_per_second),
      events_(period_ns_),
      recorder_(recorder),
      stacks_(stacks) {}

void CpuSampler::Collect() {
  const std::lock_guard lock(mutex_);
  // If unwinding falls behind, the kernel drops records and says so.
  constexpr size_t kMostWaiting = 4096;
  if (waiting_.size() > kMostWaiting) return;
  std::multimap<int64_t, Record> fresh;
  events_.Drain([&](std::string_view record) {
    std::string_view rest = record;
    if (Next<perf_event_header>(rest).type != PERF_RECORD_SAMPLE) {
      rest = rest.substr(rest.size() - std::min(rest.size(), sizeof(Ids)));
    }
    const auto ids = Next<Ids>(rest);
    fresh.emplace(ids.time_ns, Record{ids, std::string(record)});
  });
  for (auto& [time_ns, record] : fresh) record.python = FollowPython(record.ids, record.bytes);
  waiting_.merge(fresh);
}

PythonStack CpuSampler::FollowPython(const Ids& ids, std::string_view record) {
  // By then the thread may be anywhere.
  constexpr int64_t kStaleNs = 20'000'000;
  const auto header = Next<perf_event_header>(record);
  if (header.type == PERF_RECORD_MMAP) {
    const auto [pid, thread_id, address, size, offset] = Next<MappingFields>(record);
    python_.AddMapping(pid, {address, address + size}, offset, Text(record));
  } else if (header.type == PERF_RECORD_FORK) {
    const auto task = Next<TaskFields>(record);
    if (task.pid != task.parent_pid) python_.Fork(task.parent_pid, task.pid);
  } else if ((header.type == PERF_RECORD_EXIT && ids.thread_id == ids.pid) ||
             (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC))) {
    python_.Forget(ids.pid);
  } else if (header.type == PERF_RECORD_SAMPLE &&
             record::SteadyNanoseconds() - ids.time_ns < kStaleNs) {
    record.remove_prefix(sizeof ids);
    if (Next<uint64_t>(record) == PERF_SAMPLE_REGS_ABI_64)
      return python_.Read(ids.pid, ids.thread_id, Next<SampledRegisters>(record).stack_pointer);
  }
  return {};
}

void CpuSampler::Drain(int64_t until_ns) {
  Collect();
  std::unique_lock lock(mutex_);
  std::vector<Record> due;
  while (!waiting_.empty() && waiting_.begin()->first <= until_ns)
    due.push_back(std::move(waiting_.extract(waiting_.begin()).mapped()));
  if (!python_.Problem().empty())
    recorder_.GetTables().AddNote({"unknown_python", python_.Problem()});
  if (!python_.IsEmpty() && !collector_.joinable()) {
    collector_ = std::jthread([this](const std::stop_token& stop) {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      for (; !stop.stop_requested(); events_.AwaitSample()) Collect();
    });
  }
  lock.unlock();
  for (const Record& record : due) Take(record);
}

void CpuSampler::Take(const Record& taken) {
  const Ids& ids = taken.ids;
  std::string_view record = taken.bytes;
  const auto header = Next<perf_event_header>(record);
  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      return TakeSample(taken,
                        (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
                        record.substr(sizeof ids));
    case PERF_RECORD_SWITCH:
      return TakeSwitch(ids, header.misc);
    case PERF_RECORD_MMAP: {
      const auto mapping = Next<MappingFields>(record);
      return stacks_.AddMapping(mapping.pid, mapping.address, mapping.size, mapping.offset,
                                Text(record));
    }
    case PERF_RECORD_COMM: {
      const auto named = Next<NameFields>(record);
      threads_[named.thread_id].name = Text(record);
      if (header.misc & PERF_RECORD_MISC_COMM_EXEC) recorder_.NameProcess(named.pid, Text(record));
      return;
    }
    case PERF_RECORD_FORK: {
      const auto task = Next<TaskFields>(record);
      const std::string name = threads_[task.parent_thread_id].name;
      threads_[task.thread_id] = {name};
      if (task.pid == task.parent_pid) return;
      recorder_.NameProcess(task.pid, name);
      return stacks_.Fork(task.parent_pid, task.pid);
    }
    case PERF_RECORD_EXIT:
      threads_.erase(ids.thread_id);
      if (ids.thread_id == ids.pid) stacks_.Forget(ids.pid);
      return;
    case PERF_RECORD_LOST:
      // A switch back may be among them, and the time off the CPU would be wrong.
      for (auto& [id, thread] : threads_) thread.off_cpu.reset();
      return recorder_.CountDropped(Next<LossFields>(record).count);
    default:
      return;
  }
}

uint32_t CpuSampler::Track(TrackKind kind, const Ids& ids) {
  return recorder_.Track(kind, ids.pid, ids.thread_id, threads_[ids.thread_id].name);
}

void CpuSampler::TakeSample(const Record& taken, bool in_kernel, std::string_view body) {
  const Ids& ids = taken.ids;
  if (!recorder_.Wants(ids.pid, {.begin_ns = ids.time_ns})) return;
  if (Next<uint64_t>(body) != PERF_SAMPLE_REGS_ABI_64) return;
  const auto registers = Next<SampledRegisters>(body);
  const auto room = Next<uint64_t>(body);
  const std::string_view memory = body.substr(0, room);
  body.remove_prefix(memory.size());
  uint32_t stack = stacks_.Unwind(
      ids.pid, {ids.thread_id, registers, memory.substr(0, Next<uint64_t>(body))}, taken.python);
  timeline::Tables& tables = recorder_.GetTables();
  if (in_kernel) stack = tables.AddStack({stack, tables.AddName("[operating system]")});
  recorder_.Add({.begin_ns = ids.time_ns,
                 .value = static_cast<double>(period_ns_),
                 .track = Track(TrackKind::kThread, ids),
                 .name = tables.Stacks()[stack].name,
                 .stack = stack,
                 .kind = EventKind::kSample});
}

void CpuSampler::TakeSwitch(const Ids& ids, uint16_t flags) {
  std::optional<timeline::Event>& off_cpu = threads_[ids.thread_id].off_cpu;
  if (flags & PERF_RECORD_MISC_SWITCH_OUT) {
    const bool is_preempted = (flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
    off_cpu = {.begin_ns = ids.time_ns,
               .name = recorder_.GetTables().AddName(is_preempted ? "Preempted" : "Blocked"),
               .kind = EventKind::kOffCpu,
               .flags = is_preempted ? timeline::kPreempted : uint8_t{0}};
  } else if (off_cpu) {
    off_cpu->duration_ns = ids.time_ns - off_cpu->begin_ns;
    off_cpu->track = Track(TrackKind::kScheduling, ids);
    recorder_.Add(*off_cpu);
    off_cpu.reset();
  }
}

}  // namespace ridge::collect
