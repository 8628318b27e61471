#include "store/native/joined_runs.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/format.hpp"
#include "base/reorder.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "select/likeness.hpp"
#include "store/native/recorded_runs.hpp"
#include "store/timer/scaled_counts.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/launch_classes.hpp"
#include "store/workload/rearrange.hpp"
#include "store/workload/run_join.hpp"

namespace ridge::native {
namespace {

// For each launch that has readings or samples, its instruction count, or else kUnknown.
std::unordered_map<DispatchIndex, double> MeasuredLaunches(const Workload& workload) {
  std::unordered_map<DispatchIndex, double> instructions;
  for (const Pass& pass : workload.passes) {
    const auto sentinel = std::ranges::find_if(pass.counters, IsSentinel, &CounterColumn::name);
    for (size_t row = 0; row < pass.dispatches.size(); ++row) {
      double& count = instructions.emplace(pass.dispatches[row], kUnknown).first->second;
      if (std::isnan(count) && sentinel != pass.counters.end()) count = sentinel->values[row];
    }
  }
  for (const PcSamples& samples : workload.pc_samples)
    instructions.emplace(samples.dispatch, kUnknown);
  return instructions;
}

// Returns how many of the rerun's measured launches have no twin in `base`.
size_t AddRerun(RecordedRun& base, RecordedRun rerun) {
  Workload& ours = base.workload;
  Workload& theirs = rerun.workload;
  Interner interner(ours);
  const auto their_counts = MeasuredLaunches(theirs);
  const auto our_counts = MeasuredLaunches(ours);
  std::vector<DispatchIndex> match = MatchDispatches(ours, base.numbers, theirs, rerun.numbers);
  size_t unmatched = 0;
  for (const auto& [i, instructions] : their_counts) {
    const Dispatch& launch = theirs.dispatches[i];
    const auto counted = our_counts.find(match[i]);
    if (match[i] == kNoDispatch ||
        ours.dispatches[match[i]].shape != interner.Shape(theirs.shapes[launch.shape]) ||
        (counted != our_counts.end() &&
         !kSimilarInstructions.Allows(instructions, counted->second))) {
      match[i] = kNoDispatch;
      ++unmatched;
    } else if (double& duration_ns = ours.dispatches[match[i]].duration_ns;
               std::isnan(duration_ns)) {
      // A launch that the first run counted with patched code has no time of its own.
      duration_ns = launch.duration_ns;
    }
  }
  UniteBlocks(ours, theirs);
  AttachRun(ours, theirs, match);
  return unmatched;
}

// Nothing in the format keeps a plan from naming a counter twice.
void DropRepeatedCounters(Pass& pass) {
  std::set<std::string> seen;
  std::erase_if(pass.counters,
                [&](const CounterColumn& column) { return !seen.insert(column.name).second; });
}

// A pass holds a dispatch at most once, but two runs may have read it.
void DropRepeatedRows(Pass& pass, size_t dispatch_count) {
  std::vector<bool> seen(dispatch_count);
  for (DispatchIndex& index : pass.dispatches) {
    const bool is_repeated = seen[index];
    seen[index] = true;
    if (is_repeated) index = kNoDispatch;
  }
  DropRowsWithoutDispatch(pass);
}

// A class with no undisturbed launch keeps the times that the counters gave, and lends them to its
// launches with patched code, which have none.
void ReplaceDisturbedTimes(Workload& workload) {
  std::vector<std::vector<double>> undisturbed(workload.class_count);
  std::vector<std::vector<double>> counted(workload.class_count);
  std::vector<Dispatch*> disturbed;
  for (Dispatch& dispatch : workload.dispatches) {
    if (dispatch.disturbed) disturbed.push_back(&dispatch);
    if (std::isnan(dispatch.duration_ns)) continue;
    (dispatch.disturbed ? counted : undisturbed)[dispatch.launch_class].push_back(
        dispatch.duration_ns);
  }
  std::vector<double> typical(workload.class_count, kUnknown);
  for (Dispatch* dispatch : disturbed) {
    const uint32_t c = dispatch->launch_class;
    std::vector<double>& times = undisturbed[c].empty() ? counted[c] : undisturbed[c];
    if (times.empty() || (undisturbed[c].empty() && !std::isnan(dispatch->duration_ns))) continue;
    if (std::isnan(typical[c])) typical[c] = Median(times);
    dispatch->duration_ns = typical[c];
    dispatch->duration_from_class = true;
  }
}

}  // namespace

RecordedRun JoinRuns(std::vector<RecordedRun> runs) {
  if (runs.empty()) return {};
  // Samples go only with their own run's launches, which is worth a few launches fewer.
  RecordedRun& base = *std::ranges::max_element(runs, {}, [](const RecordedRun& run) {
    return run.LaunchCount() * (run.samples.file.empty() ? 9 : 10);
  });
  // The facts of earlier runs come first, as the first has the ceilings.
  Workload facts;
  for (RecordedRun& recorded : runs) {
    AddDevices(facts, std::move(recorded.workload.devices));
    Append(facts.notes, std::exchange(recorded.workload.notes, {}));
    Append(facts.notes, recorded.run.notes);
    if (&recorded == &base) continue;
    if (base.samples.file.empty() && !recorded.samples.file.empty()) {
      facts.notes.push_back(
          {"runs_disagree", "Left out the timer's samples, as their run had far fewer launches."});
    }
    if (const size_t unmatched = AddRerun(base, std::move(recorded))) {
      facts.notes.push_back(
          {"runs_disagree",
           Format("Left out {} of another run: the launch with the same number had another "
                  "shape or instruction count, or did not happen.",
                  Count(unmatched, "counted launch"))});
    }
  }
  base.workload.devices = std::move(facts.devices);
  base.workload.notes = std::move(facts.notes);
  return std::move(base);
}

Workload Classify(RecordedRun joined) {
  Workload& workload = joined.workload;
  // The launcher's plan was for another API, or for a driver that it did not know.
  if (workload.dispatches.empty() || joined.IsOnlyVulkan())
    std::erase_if(workload.passes, [](const Pass& pass) { return pass.dispatches.empty(); });
  for (Pass& pass : workload.passes) {
    DropRepeatedCounters(pass);
    DropRepeatedRows(pass, workload.dispatches.size());
  }
  joined.numbers = std::vector<uint64_t>();  // Classifying needs the memory.
  AssignLaunchClasses(workload, std::exchange(joined.buffer_hashes, {}));
  ReplaceDisturbedTimes(workload);
  return std::move(workload);
}

Workload ReadRank(const std::filesystem::path& rank_folder) {
  RecordedRun joined = JoinRuns(ReadRuns(rank_folder));
  timer::Recording samples = std::move(joined.samples);
  const bool was_focused = joined.run.plan.focus_passes > 0 && !samples.file.empty();
  Workload workload = Classify(std::move(joined));
  timer::AddTimerPasses(std::move(samples), workload);
  if (was_focused) timer::AddScaledCounts(workload);
  return workload;
}

}  // namespace ridge::native
