#include "store/native/workload_assembly.hpp"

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

void Assembly::Add(std::vector<RecordedRun> runs) {
  if (runs.empty()) return;
  for (RecordedRun& recorded : runs) AddFacts(recorded);
  RecordedRun& base = *std::ranges::max_element(runs, {}, &RecordedRun::LaunchCount);
  for (RecordedRun& recorded : runs) {
    for (const auto& [code, message] : recorded.run.notes) AddNote({code, message});
    if (&recorded == &base) continue;
    if (const size_t unmatched = AddRerun(base, std::move(recorded))) {
      AddNote({"runs_disagree",
               Format("Left out {} of another run: the launch with the same number had another "
                      "shape or instruction count, or did not happen.",
                      Count(unmatched, "counted launch"))});
    }
  }
  if (base.workload.timeline) traced_runs_.push_back(base.folder);
  lacks_events_ |= !base.workload.timeline && base.LaunchCount() > 0;
  workload_.has_true_gaps &= base.workload.has_true_gaps;
  if (const auto first_id = std::ssize(workload_.dispatches)) {
    for (Dispatch& dispatch : base.workload.dispatches) dispatch.id += first_id;
  }
  AppendProcess(workload_, interner_, std::move(base.workload));
  Append(numbers_, std::move(base.numbers));
  Append(buffer_hashes_, std::move(base.buffer_hashes));
}

// Those of earlier runs come first, whichever run gives the dispatches.
void Assembly::AddFacts(RecordedRun& recorded) {
  Workload& run = recorded.workload;
  for (const Note& note : std::exchange(run.notes, {})) AddNote(note);
  AppendProcess(workload_, interner_,
                {.devices = std::move(run.devices), .code_objects = std::move(run.code_objects)});
  limited_to_blocks_ = limited_to_blocks_ && !recorded.run.blocks.empty();
  std::vector<std::string>& blocks = workload_.profiled_blocks;
  for (const std::string& block : recorded.run.blocks) {
    if (std::ranges::count(blocks, block) == 0) blocks.push_back(block);
  }
  if (!limited_to_blocks_) blocks.clear();
}

// Thousands of ranks may say much the same.
void Assembly::AddNote(const Note& note) {
  constexpr size_t kMostPerCode = 3;
  if (std::ranges::count(workload_.notes, note.message, &Note::message) > 0) return;
  const size_t count = ++notes_per_code_[note.code];
  if (count <= kMostPerCode) workload_.notes.push_back(note);
  if (count == kMostPerCode + 1) {
    workload_.notes.push_back({note.code, "More notes of the same kind are left out."});
  }
}

std::vector<std::filesystem::path> Assembly::TracedRuns() const {
  if (lacks_events_) return {};
  return traced_runs_;
}

Workload Assembly::Finish() {
  // The launcher's plan was for another API, or for a driver that it did not know.
  if (std::ranges::count(workload_.devices, GpuApi::kVulkan, &Device::api) ==
      std::ssize(workload_.devices)) {
    std::erase_if(workload_.passes, [](const Pass& pass) { return pass.dispatches.empty(); });
  }
  for (size_t i = 0; i < workload_.passes.size(); ++i) {
    Pass& pass = workload_.passes[i];
    pass.name = Format("pass {}", i + 1);
    DropRepeatedCounters(pass);
    DropRepeatedRows(pass, workload_.dispatches.size());
  }
  AssignLaunchClasses(workload_, std::exchange(buffer_hashes_, {}));
  ReplaceDisturbedTimes(workload_);
  std::ranges::sort(workload_.devices, {}, &Device::id);
  return std::move(workload_);
}

}  // namespace ridge::native
