#include <cmath>
#include <filesystem>

#include "base/error.hpp"
#include "base/subprocess.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/record/profile_dialogue.hpp"
#include "cli/record/recording_options.hpp"
#include "cli/report/report_output.hpp"
#include "collect/job/trace_job.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

using collect::Destination;

constexpr int kDefaultSampleRate = 499;  // A prime, so that it keeps step with no timer.

// 0 if the option is not given.
int64_t Nanoseconds(std::string_view option, const std::string& text, bool allows_zero = false) {
  constexpr double kLongestS = 1e9;
  const std::optional<double> seconds = Seconds(option, text);
  if (seconds && !allows_zero && *seconds < 0.001)
    throw UsageError("{} takes at least 1ms", option);
  return std::llround(std::min(seconds.value_or(0), kLongestS) * 1e9);
}

class TraceCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Section("Output");
    options.Text("-n,--name", name_, "NAME", "Write to workloads/NAME/<GPU model, or cpu>");
    options.Text("--output-directory,-p,--path", output_directory_, "DIR",
                 "Write here; takes %hostname% %gpumodel% %rank% %env{NAME}%");
    options.Flag("--overwrite", overwrite_, "Replace the workload once the new one is complete");

    options.Section("What to record");
    options.Flag("--no-api-calls", settings_.without_calls,
                 "Leave out the GPU API's calls, for the lowest cost");
    options.Flag("--cpu-samples", cpu_samples_, "Call stacks and context switches of all threads");
    options.Integer("--cpu-sample-rate", sample_rate_, 1, 10'000,
                    "Samples per second of a thread's CPU time (default 499)");
    options.Flag("--locks", locks_, "Waits for contended mutexes and condition variables");
    options.List("-k,--kernel", kernels_, "PATTERN", "By part of the name or regular expression");
    options.List("--exclude-kernel", excluded_kernels_, "PATTERN", "Kernels to leave out");
    options.List("--launches", launches_, "SPEC",
                 "Launches of each kernel, from 1: 5  5,10  10-20  10-  1-/5");
    options.List("--gpu-id", gpus_, "N", "Devices, as the program numbers them");
    options.List("--rank", ranks_, "N", "Ranks of a job; the others run untraced");

    options.Section("When");
    options.Text("--delay", delay_, "SECONDS", "Start recording this long after the program");
    options.Text("--duration", duration_, "SECONDS", "Record for this long; the program goes on");
    options.Text("--trace-period", period_, "SECONDS", "Record for --duration once in each period");
    options.Flag("--paused", settings_.paused, "Wait for cudaProfilerStart or roctxProfilerResume");
    options.List("--range", settings_.ranges, "NAME", "Inside an NVTX, ROCTX or Vulkan range");
    options.Text("--ring-buffer", ring_, "SECONDS", "Keep only this much, up to the end");
    options.Footer(
        "The program and its arguments follow --, as in: ridge trace -n test -- ./app 1024");
  }

  int Run(const Invocation& invocation) override {
    const collect::TraceRequest request = Request(invocation);
    collect::TraceSetup setup{.catalog = invocation.catalog, .settings = Settings()};
    setup.program = fs::absolute(FindProgram(request.command.front()));
    const std::vector<int32_t> ranks = Ids("--rank", ranks_);
    const JobRank rank = RankFromEnvironment().value_or(JobRank{.rank = 0, .size = 1});
    if (!ranks.empty() && rank.size > 0 && std::ranges::min(ranks) >= rank.size) {
      throw UsageError("--rank names none of this job's ranks, which run from 0 to {}",
                       rank.size - 1);
    }
    collect::SetUpBackends(setup);

    const auto if_present =
        overwrite_ ? Destination::IfPresent::kOverwrite : Destination::IfPresent::kRefuse;
    const Place place = ChoosePlace(name_, output_directory_, request.command.front(),
                                    setup.gpu_model.empty() ? "cpu" : setup.gpu_model, if_present);
    const bool is_chosen = ranks.empty() || std::ranges::count(ranks, rank.rank) > 0;
    // Where ranks share a folder, the first of them waits for all and reports.
    if (!is_chosen && place.rank.size == 1) return RunUntraced(request).status;
    Destination destination(place.folder, place.name, if_present, place.rank);
    collect::TraceOutcome outcome;
    try {
      if (is_chosen) {
        const fs::path run = destination.NewRun(false);
        outcome = TraceProgram(request, std::move(setup), run);
        Destination::Accept(run);
      } else {
        outcome = RunUntraced(request);
      }
    } catch (const Error&) {
      destination.Abandon();
      throw;
    }
    // A job may well have ranks with nothing to show, and one that failed would end them all.
    if (outcome.events == 0 && outcome.problem.empty() && rank.size == 1) {
      Say(Format("{} did nothing at the times and in the ranges chosen", request.command.front()));
      destination.Abandon();
      return outcome.status != 0 ? outcome.status : 1;
    }
    return Conclude(invocation, outcome, destination);
  }

 private:
  [[nodiscard]] collect::TraceRequest Request(const Invocation& invocation) const {
    if (invocation.program.empty()) {
      throw UsageError("name the program after --, as in: ridge trace -n test -- ./app");
    }
    CheckWorkloadName(name_);
    return {.command = invocation.program,
            .selection = {.kernels = KernelFilter(kernels_, excluded_kernels_),
                          .launches = LaunchSpec(Join(launches_, ",")),
                          .gpus = Ids("--gpu-id", gpus_),
                          .ring_ns = Nanoseconds("--ring-buffer", ring_)},
            .samples_per_second =
                cpu_samples_ ? sample_rate_.value_or(kDefaultSampleRate) : sample_rate_,
            .traces_locks = locks_,
            .privacy = invocation.privacy};
  }

  [[nodiscard]] record::TraceSettings Settings() const {
    record::TraceSettings settings = settings_;
    const record::Schedule& schedule =
        settings.schedule = {.first_ns = Nanoseconds("--delay", delay_, true),
                             .duration_ns = Nanoseconds("--duration", duration_),
                             .period_ns = Nanoseconds("--trace-period", period_)};
    if (schedule.period_ns > 0 &&
        (schedule.duration_ns == 0 || schedule.duration_ns >= schedule.period_ns)) {
      throw UsageError(
          "--trace-period needs a shorter --duration, as in: --trace-period 60 --duration 2");
    }
    return settings;
  }

  static collect::TraceOutcome RunUntraced(const collect::TraceRequest& request) {
    return {RunInForeground(request.command, {}, std::chrono::seconds(1), [] {})};
  }

  static int Conclude(const Invocation& invocation, const collect::TraceOutcome& outcome,
                      Destination& destination) {
    if (!outcome.problem.empty()) Say(Format("the trace is incomplete: {}", outcome.problem));
    const int status =
        outcome.status != 0 ? outcome.status : static_cast<int>(!outcome.problem.empty());
    const std::optional<fs::path> workload = destination.Finish(status == 0);
    if (!workload) return status;
    SayIfKeptAside(destination.Workload(), *workload);
    try {
      PrintSummary(invocation, *workload);
    } catch (const Error& error) {
      if (status == 0 && outcome.events > 0) throw;
      Say(error.what());  // The program's status matters more.
    }
    if (!invocation.quiet) {
      Say(Format("to see the timeline, run: ridge serve {}", ShellWord(workload->string())));
    }
    return status;
  }

  record::TraceSettings settings_;
  std::string name_, output_directory_, delay_, duration_, period_, ring_;
  std::vector<std::string> kernels_, excluded_kernels_, launches_, gpus_, ranks_;
  std::optional<int> sample_rate_;
  bool overwrite_ = false;
  bool cpu_samples_ = false;
  bool locks_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeTraceCommand() { return std::make_unique<TraceCommand>(); }

}  // namespace ridge
