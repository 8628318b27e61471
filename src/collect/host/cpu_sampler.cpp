#include "collect/host/cpu_sampler.hpp"

#include <algorithm>
#include <cstring>

#include <linux/perf_event.h>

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

void CpuSampler::Drain(int64_t until_ns) {
  events_.Drain([&](std::string_view record) {
    std::string_view rest = record;
    if (Next<perf_event_header>(rest).type != PERF_RECORD_SAMPLE) {
      rest = rest.substr(rest.size() - std::min(rest.size(), sizeof(Ids)));
    }
    const auto ids = Next<Ids>(rest);
    waiting_.emplace(ids.time_ns, std::pair(ids, std::string(record)));
  });
  for (auto first = waiting_.begin(); first != waiting_.end() && first->first <= until_ns;
       first = waiting_.erase(first)) {
    Take(first->second.first, first->second.second);
  }
}

void CpuSampler::Take(const Ids& ids, std::string_view record) {
  const auto header = Next<perf_event_header>(record);
  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      return TakeSample(ids,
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

void CpuSampler::TakeSample(const Ids& ids, bool in_kernel, std::string_view body) {
  if (!recorder_.Wants(ids.pid, {.begin_ns = ids.time_ns})) return;
  if (Next<uint64_t>(body) != PERF_SAMPLE_REGS_ABI_64) return;
  const auto registers = Next<SampledRegisters>(body);
  const auto room = Next<uint64_t>(body);
  const std::string_view memory = body.substr(0, room);
  body.remove_prefix(memory.size());
  uint32_t stack =
      stacks_.Unwind(ids.pid, {ids.thread_id, registers, memory.substr(0, Next<uint64_t>(body))});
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
