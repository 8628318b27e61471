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

// How a launcher and its collectors talk while the program runs: through a private temporary folder
// with their settings and a page of shared memory. None of it is kept.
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

struct Settings {
  std::string run_folder;
  std::string code_folder;      // Where to keep the kernels' code; empty for nowhere.
  std::string vendor_library;   // To load if the program brings none.
  std::string arch;             // That the plan is for.
  std::vector<Device> devices;  // As the launcher found them.
  Plan plan;
  std::vector<std::string> kernels;
  std::vector<std::string> excluded_kernels;
  std::vector<std::string> collectives;
  std::string launches;
  std::vector<std::string> ranges;
  std::vector<int32_t> gpus;
  Replay replay = Replay::kAuto;
  double replay_budget_s = 2;
  double counting_budget_s = 30;
  bool splits_graphs = false;
  std::vector<Target> targets;   // If there are any, they are counted and nothing else is.
  uint64_t sampling_cycles = 0;  // Between PC samples; 0 in a run that takes none.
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
  field(30, settings.code_folder);
  field(31, settings.sampling_cycles);
}

enum class Gate : uint32_t {
  kOpen,
  kPaused,  // Until it is opened, or the program calls the vendor's profiler-start function.
  kClosed,
};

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
  std::atomic<Gate> gate;
  std::atomic<uint32_t> gate_changes;
  std::atomic<uint32_t> processes;  // In which a collector has started.
  std::atomic<uint64_t> launches;
  std::atomic<uint64_t> counted;
  std::atomic<uint32_t> problem_writers;
  std::atomic<bool> has_problem;
  SharedText problem;
  std::atomic<uint32_t> watchers;
  std::array<Watch, 64> watches;

  void SetGate(Gate value);
  // For what cannot go into the workload, such as a full disk. The first report is kept.
  void ReportProblem(std::string_view message);
};

int64_t SteadyNanoseconds();

// All three throw Error.
void CreateSession(const std::filesystem::path& folder, const Settings& settings);
Settings ReadSettings(const std::filesystem::path& folder);
std::shared_ptr<LiveStatus> MapLiveStatus(const std::filesystem::path& folder);

}  // namespace ridge::record
