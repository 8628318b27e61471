#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.hpp"
#include "record/timer.hpp"
#include "record/timer_slot.hpp"

// How a launcher and its collectors talk while the program runs: through a private temporary folder
// with their settings, their spools and a page of shared memory. None of it is kept.
namespace ridge::record {

// The environment variable that names the folder.
inline constexpr const char* kSessionVariable = "RIDGE_SESSION";

enum class Replay : uint8_t { kAuto, kNever, kAlways };

// Launches of one kernel that another run left without some passes.
struct Target {
  std::string kernel;
  std::vector<uint64_t> numbers;  // Sorted.
};
void Fields(Is<Target> auto& target, auto field) {
  field(1, target.kernel);
  field(2, target.numbers);
}

// When to record, on the steady clock.
struct Schedule {
  int64_t first_ns = 0;
  int64_t duration_ns = 0;  // 0 for no end.
  int64_t period_ns = 0;    // From the start of one window to the next; 0 if there is only one.

  // When the first window starts that does not end before `time_ns`; INT64_MAX if none is left.
  [[nodiscard]] int64_t StartFrom(int64_t time_ns) const {
    const int64_t late_ns = duration_ns == 0 ? 0 : time_ns - first_ns - duration_ns;
    if (late_ns <= 0) return first_ns;
    return period_ns ? first_ns + (late_ns + period_ns - 1) / period_ns * period_ns : INT64_MAX;
  }
  // Whether any time from `from_ns` to `to_ns` lies in a window.
  [[nodiscard]] bool Meets(int64_t from_ns, int64_t to_ns) const {
    return StartFrom(from_ns + 1) <= to_ns;
  }
};
void Fields(Is<Schedule> auto& schedule, auto field) {
  field(1, schedule.first_ns);
  field(2, schedule.duration_ns);
  field(3, schedule.period_ns);
}

// `profile` and `trace` are two ways to fill this in.
struct Settings {
  std::string run_folder;
  std::string vendor_library;   // To load if the program brings none.
  std::vector<Device> devices;  // As the launcher found them.

  Schedule schedule;
  bool paused = false;            // Until the program calls its vendor's profiler-start function.
  bool without_calls = false;     // Only the GPU's work, memory and ranges are wanted.
  bool without_contexts = false;  // No event gets a call site.
  std::vector<std::string> kernels;
  std::vector<std::string> excluded_kernels;
  std::string launches;
  std::vector<std::string> ranges;  // If there are any, GPU work must come with its `stack`.
  std::vector<int32_t> gpus;

  // Whether the guests look at each launch as it is made, to select, describe and perhaps count
  // it. If not, the launcher selects among their events, and the fields below are unused.
  bool profiles = false;
  std::string code_folder;  // Where to keep the kernels' code; empty for nowhere.
  std::string arch;         // That the plan is for.
  Plan plan;
  std::vector<std::string> collectives;
  Replay replay = Replay::kAuto;
  double replay_budget_s = 2;
  double counting_budget_s = 30;
  bool splits_graphs = false;
  std::vector<Target> targets;          // If there are any, they are counted and nothing else is.
  uint64_t sampling_cycles = 0;         // Between PC samples; 0 in a run that takes none.
  std::vector<TimerPass> timer_passes;  // Empty if there is no timer.

  [[nodiscard]] bool RunsLaunchesAlone() const {
    return !plan.passes.empty() || sampling_cycles > 0;
  }
};
void Fields(Is<Settings> auto& settings, auto field) {
  field(1, settings.run_folder);
  field(2, settings.vendor_library);
  field(3, settings.arch);
  field(4, settings.plan);
  field(5, settings.kernels);
  field(6, settings.excluded_kernels);
  field(7, settings.collectives);
  field(8, settings.launches);
  field(9, settings.ranges);
  field(10, settings.gpus);
  field(11, settings.replay);
  field(12, settings.replay_budget_s);
  field(13, settings.counting_budget_s);
  field(14, settings.targets);
  field(15, settings.devices);
  field(16, settings.splits_graphs);
  field(17, settings.schedule);
  field(18, settings.paused);
  field(19, settings.without_calls);
  field(20, settings.profiles);
  field(21, settings.without_contexts);
  field(30, settings.code_folder);
  field(31, settings.sampling_cycles);
  field(32, settings.timer_passes);
}

// Text in shared memory. A reader may see it half written, but never runs off its end.
class SharedText {
 public:
  void Set(std::string_view text);
  [[nodiscard]] std::string Get() const;

 private:
  std::array<char, 1024> characters_;
};

// A launch that is running alone under the counters.
struct Watch {
  std::atomic<int64_t> since_ns;  // On the steady clock; 0 while there is none.
  SharedText kernel;
};

// Starts as zeros.
struct LiveStatus {
  std::atomic<uint32_t> visitors;  // While `--attach-pid` has any here, everything is recorded.
  std::atomic<uint32_t> visits;    // So far.
  std::atomic<int64_t> stored_ns;  // The launcher is done with what was sent before.
  std::atomic<uint32_t> guests;    // That record launches. Each takes its number from here.
  std::atomic<uint64_t> launches;
  std::atomic<uint64_t> counted;
  std::atomic<uint32_t> problem_writers;
  std::atomic<bool> has_problem;
  SharedText problem;
  std::atomic<uint32_t> watchers;
  std::array<Watch, 64> watches;
  TimerStatus timer;

  // For what cannot go into the workload, such as a full disk. The first report is kept.
  void ReportProblem(std::string_view message);
};

int64_t SteadyNanoseconds();
// What to add to those for a time since 1970.
int64_t SteadyTo1970();

// All three throw Error. The session has a launcher for as long as the first one's result lives.
std::shared_ptr<LiveStatus> CreateSession(const std::filesystem::path& folder,
                                          const Settings& settings);
Settings ReadSettings(const std::filesystem::path& folder);
std::shared_ptr<LiveStatus> MapLiveStatus(const std::filesystem::path& folder);

// False once it has ended or was killed.
bool HasLauncher(const std::filesystem::path& folder);

}  // namespace ridge::record
