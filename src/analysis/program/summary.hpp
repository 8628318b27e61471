#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "analysis/program/main_line.hpp"
#include "store/timeline/timeline.hpp"

// Where the wall time of a recording went. Moments count from the recording's start.
namespace ridge::timeline {

// What a GPU was doing or, from kLaunchBound on, why it was idle. docs/tracing.md has the rules.
enum class Use : uint8_t {
  kKernels,
  kCopies,
  kLaunchBound,
  kSync,
  kPageableCopy,
  kApiCalls,
  kHostCode,
  kQueued,
  kUnknown,
  kStartAndEnd,
};
inline constexpr size_t kUseCount = static_cast<size_t>(Use::kStartAndEnd) + 1;

// In snake case.
std::string_view Name(Use use);

// The parts add up to the time for which a process was recorded.
struct UseTimes {
  std::array<double, kUseCount> ns{};
  // The part of the kernels' time in which collectives ran, and no other kernel did.
  double exposed_communication_ns = 0;

  double operator[](Use use) const { return ns[static_cast<size_t>(use)]; }
  void Add(Use use, int64_t time_ns) {
    ns[static_cast<size_t>(use)] += static_cast<double>(time_ns);
  }
  void operator+=(const UseTimes& other) {
    for (size_t i = 0; i < kUseCount; ++i) ns[i] += other.ns[i];
    exposed_communication_ns += other.exposed_communication_ns;
  }
  void operator-=(const UseTimes& other) {
    for (size_t i = 0; i < kUseCount; ++i) ns[i] -= other.ns[i];
    exposed_communication_ns -= other.exposed_communication_ns;
  }
  [[nodiscard]] double Busy() const { return (*this)[Use::kKernels] + (*this)[Use::kCopies]; }
  [[nodiscard]] double Total() const { return std::reduce(ns.begin(), ns.end()); }
};

// The wall time of a GPU's main phase, in laps of equally many launches.
struct MainPhase {
  std::vector<double> laps_ns;
  uint64_t launches = 0;
  uint64_t all_launches = 0;  // With those before and after it.
};

// One GPU as one process used it.
struct GpuTime {
  Process process;
  int32_t gpu = 0;
  UseTimes uses;
  MainPhase main_phase;
};

struct Gap {
  int32_t rank = 0;
  int32_t gpu = 0;
  int64_t begin_ns = 0;
  int64_t duration_ns = 0;
  Use cause = Use::kUnknown;  // Of most of it.
  std::string during;         // The innermost call, wait or range that covers half of it, if any.
  // The call site of the work that ended it, outermost first, and the user's line in that.
  std::vector<std::string> stack;
  std::string line;
};

// Events of one name taken together. Times are doubles, as the sums of many ranks are huge.
struct Total {
  std::string name;
  uint64_t count = 0;
  double total_ns = 0;
  double max_ns = 0;
  // Those of them that never ended or that recording cut off, and their part of the total.
  uint64_t unfinished = 0;
  double unfinished_ns = 0;
};

struct CopyTotal : Total {
  double bytes = 0;
  double pageable_ns = 0;
};

struct WaitTotal : Total {
  std::vector<std::string> stack;  // Outermost first. The name is that of the function that waited.
  bool is_mutex = false;
};

struct DurationBin {
  double from_ns = 0;
  double to_ns = 0;
  uint64_t count = 0;
};

// The statistics leave out ranges that recording cut off, and are NaN if all were.
struct RangeTotal : Total {
  double gpu_ns = 0;  // Of the work that was launched inside it.
  double min_ns = 0;
  double median_ns = 0;  // Within 0.5%, as is the next.
  double p95_ns = 0;
  int64_t slowest_begin_ns = 0;
};

// Steps that follow each other.
struct StepStretch {
  uint64_t first = 0;  // Numbered from 0.
  uint64_t count = 0;
  uint64_t timed = 0;  // Neither cut off nor disturbed.
  int64_t begin_ns = 0;
  double total_ns = 0;  // Of those.

  void Absorb(const StepStretch& next) {
    count += next.count;
    timed += next.timed;
    total_ns += next.total_ns;
  }
  [[nodiscard]] double MeanNs() const {
    return timed > 0 ? total_ns / static_cast<double>(timed) : NAN;
  }
};

// The program's frames or steps: the repeating range that takes the most time or, if it has none,
// the turns of the loop that its GPU work shows.
struct Steps {
  RangeTotal range;  // It has no name if they are inferred.
  std::vector<DurationBin> histogram;
  bool are_inferred = false;
  bool are_partial = false;  // There were too many processes and GPUs to infer those of all.
  // These four are of the first process. Warm-up is the first steps, while they are far slower.
  uint64_t warm_up_count = 0;
  double warm_up_ns = 0;
  double steady_mean_ns = 0;
  std::vector<StepStretch> course;
  // Inferred ones as ranges on a queue, in their own time. Only with SummaryScope::lists_turns.
  std::vector<Event> turns;
};

struct FunctionTime {
  std::string name;
  double self_ns = 0;
  double total_ns = 0;             // With the functions that it calls.
  std::vector<std::string> stack;  // Where most of its own samples fell, outermost first.
};

struct ThreadTime {
  Process process;
  std::string label;
  double sampled_ns = 0;
  double blocked_ns = 0;
  double preempted_ns = 0;
  uint64_t switches = 0;
  double mutex_ns = 0;
};

struct CounterRange {
  Process process;
  std::string label;
  std::string unit;
  double min = 0;
  double max = 0;
};

// Lists are sorted with the greatest first, and hold at most kLongestList, except `gpus`.
struct Summary {
  static constexpr size_t kLongestList = 50;

  Facts facts;
  Window window;  // That of its scope.
  uint64_t event_count = 0;
  size_t process_count = 0;
  int64_t wall_ns = 0;
  int64_t recorded_ns = 0;   // The wall time less the breaks in recording and `disturbed_ns`.
  int64_t disturbed_ns = 0;  // Counting held the program up, so no figure here covers that time.
  uint64_t disturbed_launches = 0;  // The kernels in it.
  double disturbed_work_ns = 0;     // What they took.

  std::vector<GpuTime> gpus;
  UseTimes gpu_uses;  // Of all of them.
  // The same without the first and last twentieth of each one's launches, and so without set-up.
  UseTimes main_phase_uses;
  std::vector<Gap> gaps;
  std::vector<CopyTotal> copies;
  std::vector<Total> calls;
  std::vector<RangeTotal> ranges;
  std::optional<Steps> steps;
  std::map<std::string, MainLine, std::less<>> kernel_lines;  // By the kernel's name.

  double sampled_ns = 0;
  std::vector<FunctionTime> functions;  // By their own time.
  std::vector<ThreadTime> threads;      // Those that were sampled or waited for a mutex.
  std::vector<WaitTotal> waits;         // Mutexes first.
  std::vector<CounterRange> counters;

  // Whether the figures stand for the program: most of the kernels' time was undisturbed, or the
  // rest is too little to change them.
  [[nodiscard]] bool IsRepresentative() const {
    return disturbed_work_ns <= std::max(gpu_uses[Use::kKernels], main_phase_uses.Total() / 20);
  }
};

// An empty list takes all.
struct SummaryScope {
  std::vector<int32_t> ranks;
  std::vector<int32_t> gpus;
  std::vector<int32_t> streams;
  Window window;  // In the events' own time. Those that cross an end count with their part inside.
  bool lists_turns = false;
  // If set, it gets each piece of GPU work, and the length of the gap that this ends.
  std::function<void(const Event&, int64_t)> take_gap;
};

// Keeps no list of the timeline's events. Throws Error.
Summary Summarize(const Timeline& timeline, const SummaryScope& scope = {});

}  // namespace ridge::timeline
