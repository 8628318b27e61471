#include "collect/job/program_run.hpp"

#include <set>
#include <utility>

#include <unistd.h>

#include "base/error.hpp"
#include "base/job_rank.hpp"
#include "base/subprocess.hpp"
#include "base/temporary_folder.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "collect/backends/backend.hpp"
#include "collect/job/sources.hpp"
#include "select/kernel_name.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

// Spools in a file on a disk would stall the program whenever they are written back. A container's
// shared memory is often tiny, and the program may need it.
fs::path PlaceForSpools() {
  constexpr uintmax_t kAmple = uintmax_t{1} << 30;
  std::error_code error;
  const bool is_ample = fs::space("/dev/shm", error).available >= kAmple && !error;
  return is_ample && access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "";
}

void PreloadHostGuests(const RunOptions& options, Injection& injection) {
  const auto preload = [&](std::string_view file) {
    const fs::path folder = CollectorFolder(file);
    return !folder.empty() && Preload(folder / file, injection.variables);
  };
  preload("libridge_preload.so");
  if (!injection.hears_roctx) preload("libridge_roctx.so");
  if (options.traces_locks && !preload("libridge_locks.so")) {
    throw Error("--locks needs lib/ridge/libridge_locks.so, in a path without spaces or colons");
  }
  if (!options.traces_kokkos) return;
  constexpr std::string_view kKokkosTool = "libridge_kokkos.so";
  const fs::path folder = CollectorFolder(kKokkosTool);
  if (folder.empty()) throw Error("--kokkos-trace needs lib/ridge/{}", kKokkosTool);
  injection.variables["KOKKOS_TOOLS_LIBS"] = folder / kKokkosTool;
}

// It prints whole lines only, as the terminal is the program's too.
class Monitor {
 public:
  Monitor(const RunOptions& options, record::LiveStatus& status)
      : options_(options), status_(status) {}

  void Tick() {
    const int64_t now_ns = record::SteadyNanoseconds();
    const double elapsed_s = static_cast<double>(now_ns - start_ns_) / 1e9;
    NameStuckKernels(now_ns);
    if (options_.shows_progress && elapsed_s >= next_progress_s_) ShowProgress(elapsed_s);
    if (status_.has_problem && status_.launches > 0 && !reported_problem_) {
      reported_problem_ = true;
      Say(Format("{}. The program goes on, but is no longer wholly recorded",
                 status_.problem.Get()));
    }
  }

 private:
  static void Say(const std::string& message) {
    PrintDiagnostic(Format("ridge: {}.\n", Printable(message)));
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
  std::set<std::string> named_kernels_;
  bool reported_problem_ = false;
  double next_progress_s_ = 1;
  uint64_t shown_counted_ = 0;
  bool is_counting_ = false;
};

}  // namespace

RunOutcome RunProgram(const RunOptions& options, record::Settings settings, Injection injection) {
  PreloadHostGuests(options, injection);
  const TemporaryFolder session(PlaceForSpools());
  injection.variables[record::kSessionVariable] = session.Path();
  settings.schedule.first_ns += record::SteadyNanoseconds();
  const std::shared_ptr<record::LiveStatus> status =
      record::CreateSession(session.Path(), settings);

  TraceRecorder recorder(settings, *status, options.ring_ns,
                         RankFromEnvironment().value_or(kOnlyProcess).rank, options.privacy);
  for (const record::Note& note : injection.notes) recorder.GetTables().AddNote(note);
  Sources sources(session.Path(), recorder);
  if (!settings.timer_passes.empty())
    sources.StartTimer([&] { injection.run_timer(session.Path()); }, settings, status->timer);
  if (options.samples_per_second) sources.SampleCpus(*options.samples_per_second);
  Monitor monitor(options, *status);

  const int64_t start_ns = record::SteadyNanoseconds();
  const int exit_status = RunInForeground(
      options.command, injection.variables, std::chrono::milliseconds(4),
      [&] {
        sources.Tick();
        monitor.Tick();
      },
      [&](int pid) { sources.Begin(pid, options.command.front(), start_ns); });
  sources.End();
  monitor.Tick();
  return {exit_status, status->guests, recorder.EventCount(),
          status->has_problem ? status->problem.Get() : sources.Problem()};
}

}  // namespace ridge::collect
