#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>

#include "collect/host/call_stacks.hpp"
#include "collect/host/perf_events.hpp"
#include "collect/job/trace_recorder.hpp"

namespace ridge::collect {

// Turns the kernel's records into samples with call stacks, and times off the CPU.
class CpuSampler {
 public:
  // Make it before the program starts. Throws Error as PerfEvents does.
  CpuSampler(int samples_per_second, TraceRecorder& recorder, CallStacks& stacks);

  // Records later than `until_ns` wait for the next call, as another CPU's may still precede them.
  void Drain(int64_t until_ns);

 private:
  struct Ids {
    int32_t pid = 0;
    int32_t thread_id = 0;
    int64_t time_ns = 0;
  };
  struct Thread {
    std::string name;
    std::optional<timeline::Event> off_cpu;
  };

  struct Record {
    Ids ids;
    std::string bytes;
    PythonStack python;
  };

  // Moves the kernel's records to `waiting_`, each sample with the Python frames of this moment.
  void Collect();
  PythonStack FollowPython(const Ids& ids, std::string_view record);
  void Take(const Record& taken);
  void TakeSample(const Record& taken, bool in_kernel, std::string_view body);
  void TakeSwitch(const Ids& ids, uint16_t flags);
  uint32_t Track(timeline::TrackKind kind, const Ids& ids);

  const int64_t period_ns_;
  PerfEvents events_;
  TraceRecorder& recorder_;
  CallStacks& stacks_;
  std::unordered_map<int32_t, Thread> threads_;

  std::mutex mutex_;  // For the next two, and the draining of `events_`.
  std::multimap<int64_t, Record> waiting_;
  PythonStacks python_;
  // A sample holds no Python frames, so this collects each at once while a process runs Python.
  std::jthread collector_;
};

}  // namespace ridge::collect
