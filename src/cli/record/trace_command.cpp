#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/subprocess.hpp"
#include "cli/command.hpp"
#include "cli/record/profile_dialogue.hpp"
#include "cli/record/recording_end.hpp"
#include "cli/record/recording_options.hpp"
#include "collect/backends/watching_backend.hpp"
#include "collect/job/job.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

using collect::Destination;

class TraceCommand : public Command {
 public:
  void Declare(Options& options) override {
    common_.DeclareOutput(options);
    common_.DeclareSources(options);
    common_.DeclareSelection(options);
    options.List("--rank", ranks_, "N", "Ranks of a job; the others run untraced");
    common_.DeclareTimes(options);
    options.Text("--trace-period", period_, "SECONDS", "Record for --duration once in each period");
    options.Text("--ring-buffer", ring_, "SECONDS", "Keep only this much, up to the end");
    options.Footer(
        "The program and its arguments follow --, as in: ridge trace -n test -- ./app 1024");
  }

  int Run(const Invocation& invocation) override {
    const RecordingRequest request = Request(invocation);
    const JobRank rank = RankFromEnvironment().value_or(kOnlyProcess);
    const bool is_chosen = IsChosen(rank);
    const std::vector<std::string>& command = request.run.command;
    const collect::WatchingBackend backend(invocation.catalog,
                                           fs::absolute(FindProgram(command.front())));
    const auto if_present =
        request.overwrite ? Destination::IfPresent::kOverwrite : Destination::IfPresent::kRefuse;
    const Place place =
        ChoosePlace(request, backend.GpuModel().empty() ? "cpu" : backend.GpuModel(), if_present);
    // Where ranks share a folder, the first of them waits for all and reports.
    if (!is_chosen && place.rank.size == 1) return RunUntraced(command);
    Destination destination(place.folder, place.name, if_present, place.rank);
    collect::Job job(backend, destination, request.run, request.settings, rank.size != 1);
    int status = is_chosen ? job.Run({}) : RunUntraced(command);
    if (const std::optional<fs::path> workload = Keep(job, destination, status)) {
      // A rank may have traced nothing, and one that failed for that would end them all.
      Summarize(invocation, *workload, status == 0 && rank.size == 1);
      if (!invocation.quiet) {
        Say(Format("to see the timeline, run: ridge serve {}", ShellWord(workload->string())));
      }
    }
    return status;
  }

 private:
  [[nodiscard]] RecordingRequest Request(const Invocation& invocation) const {
    if (invocation.program.empty()) {
      throw UsageError("name the program after --, as in: ridge trace -n test -- ./app");
    }
    RecordingRequest request = common_.Request(invocation);
    request.run.ring_ns = LengthNs("--ring-buffer", ring_);
    record::Schedule& schedule = request.settings.schedule;
    schedule.period_ns = LengthNs("--trace-period", period_);
    if (schedule.period_ns > 0 &&
        (schedule.duration_ns == 0 || schedule.duration_ns >= schedule.period_ns)) {
      throw UsageError(
          "--trace-period needs a shorter --duration, as in: --trace-period 60 --duration 2");
    }
    return request;
  }

  [[nodiscard]] bool IsChosen(JobRank rank) const {
    const std::vector<int32_t> ranks = Ids("--rank", ranks_);
    if (!ranks.empty() && rank.size > 0 && std::ranges::min(ranks) >= rank.size) {
      throw UsageError("--rank names none of this job's ranks, which run from 0 to {}",
                       rank.size - 1);
    }
    return ranks.empty() || std::ranges::count(ranks, rank.rank) > 0;
  }

  static int RunUntraced(const std::vector<std::string>& command) {
    return RunInForeground(command, {}, std::chrono::seconds(1), [] {});
  }

  RecordingOptions common_;
  std::string period_;
  std::string ring_;
  std::vector<std::string> ranks_;
};

}  // namespace

std::unique_ptr<Command> MakeTraceCommand() { return std::make_unique<TraceCommand>(); }

}  // namespace ridge
