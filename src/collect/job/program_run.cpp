#include "collect/job/program_run.hpp"

#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/subprocess.hpp"
#include "base/temporary_folder.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "collect/backends/vulkan/vulkan_backend.hpp"
#include "store/workload/kernel_name.hpp"

namespace ridge::collect {
namespace {

// It prints whole lines only, as the terminal is the program's too.
class Monitor {
 public:
  Monitor(const RunOptions& options, record::LiveStatus& status)
      : options_(options), status_(status), gate_(GateAt(0)) {
    status_.SetGate(gate_);
  }

  void Tick() {
    const int64_t now_ns = record::SteadyNanoseconds();
    const double elapsed_s = static_cast<double>(now_ns - start_ns_) / 1e9;
    if (GateAt(elapsed_s) != gate_) status_.SetGate(gate_ = GateAt(elapsed_s));
    NameStuckKernels(now_ns);
    if (options_.shows_progress && elapsed_s >= next_progress_s_) ShowProgress(elapsed_s);
    if (status_.has_problem && status_.launches > 0 && !reported_problem_) {
      reported_problem_ = true;
      Say(status_.problem.Get());
    }
  }

 private:
  static void Say(const std::string& message) {
    PrintDiagnostic(Format("ridge: {}.\n", Printable(message)));
  }

  [[nodiscard]] record::Gate GateAt(double elapsed_s) const {
    const Window& window = options_.window;
    if (elapsed_s < window.delay_s) return record::Gate::kClosed;
    if (window.duration_s && elapsed_s >= window.delay_s + *window.duration_s) {
      return record::Gate::kClosed;
    }
    return window.paused ? record::Gate::kPaused : record::Gate::kOpen;
  }

  void NameStuckKernels(int64_t now_ns) {
    for (const record::Watch& watch : status_.watches) {
      const int64_t since_ns = watch.since_ns;
      if (since_ns == 0 || static_cast<double>(now_ns - since_ns) < options_.watchdog_s * 1e9)
        continue;
      const std::string name = ShortKernelName(watch.kernel.Get());
      if (!named_kernels_.insert(name).second) continue;
      Say(
          Format("{0} has been running alone under the counters for {1:g} s. If it waits for "
                 "another kernel, the host or another GPU, it will never end: stop the program and "
                 "add --exclude-kernel '{0}', or --collective '{0}' to keep its times",
                 name, options_.watchdog_s));
    }
  }

  void ShowProgress(double elapsed_s) {
    const uint64_t counted = status_.counted;
    if (counted != shown_counted_) {
      Say(Format("counting: {} of {} so far", counted, Count(status_.launches, "launch")));
      next_progress_s_ = elapsed_s + 5;
    } else if (is_counting_) {
      Say("counting has caught up, and the program runs at its own speed");
    }
    is_counting_ = std::exchange(shown_counted_, counted) != counted;
  }

  const RunOptions& options_;
  record::LiveStatus& status_;
  const int64_t start_ns_ = record::SteadyNanoseconds();
  record::Gate gate_;
  std::set<std::string> named_kernels_;
  bool reported_problem_ = false;
  double next_progress_s_ = 1;
  uint64_t shown_counted_ = 0;
  bool is_counting_ = false;
};

}  // namespace

RunOutcome RunProgram(const RunOptions& options, const record::Settings& settings,
                      std::map<std::string, std::string> variables) {
  const TemporaryFolder session;
  record::CreateSession(session.Path(), settings);
  const std::shared_ptr<record::LiveStatus> status = record::MapLiveStatus(session.Path());
  variables[record::kSessionVariable] = session.Path();
  AddVulkanLayer(variables);

  Monitor monitor(options, *status);
  const int exit_status = RunInForeground(options.command, variables, std::chrono::milliseconds(20),
                                          [&] { monitor.Tick(); });
  monitor.Tick();
  return {exit_status, status->processes, status->has_problem ? status->problem.Get() : ""};
}

}  // namespace ridge::collect
