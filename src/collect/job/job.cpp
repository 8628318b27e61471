#include "collect/job/job.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/text.hpp"
#include "base/transient_path.hpp"
#include "collect/job/command_properties.hpp"
#include "record/chunk_file.hpp"
#include "record/code_store.hpp"
#include "record/codec.hpp"
#include "select/kernel_name.hpp"
#include "select/kernel_symbol.hpp"
#include "store/native/layout.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

std::string NamesSeen(const native::RecordedRun& recorded) {
  constexpr size_t kMostListed = 20;
  std::set<std::string> names;
  for (const record::ProcessLog& log : recorded.processes) {
    for (const record::Kernel& kernel : log.kernels) {
      names.insert(ShortKernelName(KernelNameFromSymbol(kernel.symbol)));
    }
  }
  std::vector<std::string> listed(names.begin(), names.end());
  if (listed.size() > kMostListed) {
    listed.resize(kMostListed);
    listed.push_back(Format("and {} more", names.size() - kMostListed));
  }
  return Join(listed, ", ");
}

bool EndedEarly(const native::RecordedRun& recorded) {
  return !std::ranges::all_of(recorded.processes, &record::ProcessLog::finished);
}

void RemoveCodeOfOtherRuns(const fs::path& folder, const std::vector<native::RecordedRun>& runs) {
  std::error_code absent;
  std::set<fs::path> files(fs::directory_iterator(folder, absent), {});
  for (const native::RecordedRun& recorded : runs) {
    for (const record::ProcessLog& log : recorded.processes) {
      for (const record::CodeObject& object : log.code_objects)
        files.erase(record::CodeFile(folder, object.id));
    }
  }
  for (const fs::path& file : files) {
    if (file.extension() == ".rec") fs::remove(file, absent);
  }
}

}  // namespace

Job::Job(const Backend& backend, const Destination& destination, RunOptions options,
         record::Settings settings, bool is_one_of_many_ranks)
    : backend_(backend),
      destination_(destination),
      options_(std::move(options)),
      settings_(std::move(settings)),
      is_one_of_many_ranks_(is_one_of_many_ranks),
      runs_(settings_.profiles ? native::ReadRuns(destination.RankFolder())
                               : std::vector<native::RecordedRun>()) {
  settings_.vendor_library = backend.Machine().vendor_library;
  settings_.devices = backend.Machine().devices;
}

int Job::Run(record::Run run) { return RunFor(backend_, std::move(run), {}); }

int Job::Sample(const Backend& sampler, uint64_t interval, std::vector<std::string> blocks) {
  if (options_.shows_progress) PrintDiagnostic("ridge: running the program for PC samples.\n");
  settings_.sampling_cycles = interval;
  const int status = RunFor(sampler, {.blocks = std::move(blocks)}, {});
  settings_.sampling_cycles = 0;
  return status;
}

int Job::RunFor(const Backend& backend, record::Run run, std::vector<record::Target> targets) {
  const bool adds = !runs_.empty();
  const fs::path folder = destination_.NewRun(adds);
  std::optional<TransientPath> unaccepted;
  if (adds) unaccepted.emplace(folder);
  run.properties = CommandProperties(options_.command, options_.privacy);
  if (settings_.profiles) {
    run.properties.push_back({"clock_control", "none: clocks as found"});
    run.properties.push_back({"cache_control", "none: caches not flushed"});
  }
  settings_.run_folder = folder;
  settings_.plan = run.plan;
  settings_.targets = std::move(targets);
  try {
    if (settings_.profiles || options_.privacy == Privacy::kWithPrivate) {
      record::ChunkWriter(folder / native::kRunFile).Append(record::Encode(run));
    }
    record::Settings settings = settings_;
    // Only the samples of the run that gives the launches are used.
    if (settings.sampling_cycles > 0 || !std::ranges::all_of(runs_, EndedEarly))
      settings.timer_passes.clear();
    const RunOutcome outcome = backend.Run(options_, settings);
    settings_.profiles ? JudgeProfile(outcome) : JudgeTrace(outcome);
    if (why_empty_.empty()) {
      Destination::Accept(folder);
    } else {
      Discard(folder);
    }
    return outcome.status;
  } catch (const Error&) {
    // A first run's records stay, whatever went wrong after it had made them.
    if (adds || native::ProcessFiles(folder).empty()) Discard(folder);
    if (!adds && !fs::exists(folder)) destination_.Abandon();
    throw;
  }
}

// A job may well have ranks with nothing to show.
void Job::JudgeTrace(const RunOutcome& outcome) {
  why_incomplete_ = outcome.problem;
  if (outcome.events > 0 || !outcome.problem.empty() || is_one_of_many_ranks_) return;
  why_empty_ =
      Format("{} did nothing at the times and in the ranges chosen", options_.command.front());
}

void Job::JudgeProfile(const RunOutcome& outcome) {
  native::RecordedRun recorded = native::ReadRun(settings_.run_folder);
  const bool is_empty = recorded.LaunchCount() == 0;
  const bool lacks_process = recorded.processes.size() < outcome.processes;
  why_incomplete_ = is_empty || lacks_process || EndedEarly(recorded) ? outcome.problem : "";
  why_empty_ = is_empty ? ExplainEmpty(recorded, outcome) : "";
  CheckSameCode(runs_, recorded);
  if (!is_empty) runs_.push_back(std::move(recorded));
}

// Other ranks may be using the code that this one's run stored.
void Job::Discard(const fs::path& run_folder) const {
  fs::remove_all(run_folder);
  if (!is_one_of_many_ranks_) RemoveCodeOfOtherRuns(destination_.CodeFolder(), runs_);
}

std::string Job::ExplainEmpty(const native::RecordedRun& recorded,
                              const RunOutcome& outcome) const {
  const std::string& program = options_.command.front();
  const std::string ending =
      outcome.status == 0 ? "" : Format(" (it ended with status {})", outcome.status);
  if (!outcome.problem.empty()) return outcome.problem;
  if (outcome.processes == 0) {
    const std::string apis = backend_.Api() == GpuApi::kVulkan
                                 ? "Vulkan"
                                 : Format("{} or Vulkan", Title(backend_.Api()));
    const std::string caveat = backend_.Caveat();
    return Format(
        "the collector never started in {}{}. Either it did not use {}, or it did so in a "
        "container, on another host or with a cleared environment: run ridge in there too{}",
        program, ending, apis, caveat.empty() ? "" : ". Besides, " + caveat);
  }
  for (const record::ProcessLog& log : recorded.processes) {
    if (!log.notes.empty() && log.kernels.empty()) return log.notes.front().message;
  }
  if (const std::string names = NamesSeen(recorded); !names.empty()) {
    const bool filters = !settings_.kernels.empty() || !settings_.excluded_kernels.empty() ||
                         !settings_.launches.empty() || !settings_.ranges.empty();
    return filters ? Format("no launch matches the filters; the kernels were {}", names)
                   : Format("{}{} ended before any launch was recorded; its kernels were {}",
                            program, ending, names);
  }
  const bool is_limited = settings_.paused || settings_.schedule.first_ns > 0 ||
                          settings_.schedule.duration_ns > 0 || !settings_.gpus.empty();
  return Format("{} launched no kernel{}{}", program,
                is_limited ? " at the times and on the GPUs chosen" : "", ending);
}

Gaps Job::CurrentGaps() const {
  const bool by_replay = settings_.replay == record::Replay::kAlways ||
                         (settings_.replay == record::Replay::kAuto && !is_one_of_many_ranks_);
  return FindGaps(runs_, by_replay && backend_.ReachOfRun() == Reach::kReplay);
}

int Job::RunAgain(record::Plan plan, std::vector<record::Target> targets) {
  if (options_.shows_progress) {
    PrintDiagnostic(
        Format("ridge: running the program again for {}.\n", Count(plan.passes.size(), "pass")));
  }
  if (targets.empty() && !plan.passes.empty())
    plan.summary_passes = runs_[0].run.plan.summary_passes;
  return RunFor(backend_, {.plan = std::move(plan), .blocks = runs_.back().run.blocks},
                std::move(targets));
}

int Job::RunEachMissingPass() {
  const Gaps gaps = CurrentGaps();
  for (const record::Pass& pass : gaps.plan.passes) {
    const int status = RunAgain({.passes = {pass}}, gaps.targets);
    if (status != 0 || !why_empty_.empty()) return status;
  }
  return 0;
}

int Job::FillGaps() {
  if (runs_.empty() && !is_one_of_many_ranks_) throw Error("the workload holds no run to resume");
  if (runs_.empty()) return Run({});
  if (backend_.ReachOfRun() == Reach::kOnePass) return RunEachMissingPass();
  int status = 0;
  // What a killed run never reached is not among its gaps.
  if (std::ranges::all_of(runs_, EndedEarly)) {
    status = RunAgain(JointPlan(runs_), {});
    if (status != 0 || is_one_of_many_ranks_) return status;
  }
  Gaps gaps = CurrentGaps();
  if (gaps.targets.empty() && !is_one_of_many_ranks_) return 0;
  status = RunAgain(gaps.plan, gaps.targets);

  // If replay was withheld, classes with many launches can still get all passes in one run.
  if (status == 0 && !is_one_of_many_ranks_) {
    const Gaps by_rotation = FindGaps(runs_, false);
    if (by_rotation.target_launches > CurrentGaps().target_launches) {
      status = RunAgain(by_rotation.plan, by_rotation.targets);
    }
  }

  // Kernels that are launched once and cannot be replayed take a run for each pass.
  std::set<std::vector<std::string>> tried;
  size_t missing_before = gaps.missing_readings;
  while (status == 0 && !is_one_of_many_ranks_) {
    gaps = CurrentGaps();
    const auto pass = std::ranges::find_if(gaps.plan.passes, [&](const record::Pass& candidate) {
      return candidate.extra_runs == 0 && !tried.contains(candidate.counters);
    });
    const bool stalled =
        std::exchange(missing_before, gaps.missing_readings) <= gaps.missing_readings;
    if (pass == gaps.plan.passes.end() || (stalled && !tried.empty())) break;
    tried.insert(pass->counters);
    status = RunAgain({.passes = {*pass}}, gaps.targets);
  }
  return status;
}

}  // namespace ridge::collect
