#include "store/workload/run_join.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/launch_classes.hpp"
#include "store/workload/rearrange.hpp"

namespace ridge {
namespace {

struct Sample {
  double duration_ns;
  size_t weight;
};

double Mean(const std::vector<Sample>& samples) {
  double sum = 0;
  for (const Sample& sample : samples) sum += sample.duration_ns;
  return sum / static_cast<double>(samples.size());
}

double WeightedMedian(std::vector<Sample>& samples) {
  std::ranges::sort(samples, {}, &Sample::duration_ns);
  size_t total = 0;
  for (const Sample& sample : samples) total += sample.weight;
  const auto at = [&](size_t position) {
    auto sample = samples.begin();
    for (; position >= sample->weight; ++sample) position -= sample->weight;
    return sample->duration_ns;
  };
  return (at((total - 1) / 2) + at(total / 2)) / 2;
}

// `durations` has, for each run, its duration of each of the workload's dispatches.
void CombineDurations(const std::vector<Run>& runs,
                      const std::vector<std::vector<double>>& durations, Duration rule,
                      Workload& workload) {
  std::vector<Sample> samples;
  for (size_t i = 0; i < workload.dispatches.size(); ++i) {
    samples.clear();
    for (size_t run = 0; run < runs.size(); ++run) {
      if (std::isnan(durations[run][i])) continue;
      samples.push_back({durations[run][i], std::max<size_t>(runs[run].counter_count, 1)});
    }
    if (samples.empty()) continue;
    workload.dispatches[i].duration_ns =
        rule == Duration::kMeanOfRuns ? Mean(samples) : WeightedMedian(samples);
  }
}

void RecordOwnDurations(Workload& run) {
  for (Pass& pass : run.passes) {
    pass.duration_ns.clear();
    for (const DispatchIndex index : pass.dispatches)
      pass.duration_ns.push_back(run.dispatches[index].duration_ns);
  }
}

}  // namespace

Run JoinSiblings(std::vector<Run> siblings) {
  Run run;
  std::optional<Interner> interner;
  for (Run& sibling : siblings) {
    if (run.workload.dispatches.empty()) {
      sibling.workload.notes.insert(sibling.workload.notes.begin(), run.workload.notes.begin(),
                                    run.workload.notes.end());
      run = std::move(sibling);
      continue;
    }
    const int processes = run.workload.dispatches.back().process + 1;
    for (Dispatch& dispatch : sibling.workload.dispatches)
      dispatch.process = static_cast<int16_t>(dispatch.process + processes);
    if (sibling.workload.dispatches.empty()) sibling.workload.devices.clear();
    run.counter_count = std::max(run.counter_count, sibling.counter_count);
    if (!interner) interner.emplace(run.workload);
    AppendProcess(run.workload, *interner, std::move(sibling.workload));
  }
  return run;
}

void UniteBlocks(Workload& base, const Workload& run) {
  std::vector<std::string>& blocks = base.profiled_blocks;
  if (run.profiled_blocks.empty()) blocks.clear();
  if (blocks.empty()) return;
  for (const std::string& block : run.profiled_blocks) {
    if (std::ranges::count(blocks, block) == 0) blocks.push_back(block);
  }
}

std::vector<DispatchIndex> RunJoiner::Attach(Workload& run) {
  std::vector<DispatchIndex> match = MatchDispatches(base_, run, by_);
  const size_t only_in_run = std::ranges::count(match, kNoDispatch);
  const size_t only_in_base = base_.dispatches.size() - (match.size() - only_in_run);
  if (only_in_run + only_in_base > worst_.only_in_run + worst_.only_in_base)
    worst_ = {run.name, only_in_run, only_in_base};
  AttachRun(base_, run, match);
  std::erase_if(base_.passes, [](const Pass& pass) { return pass.dispatches.empty(); });
  return match;
}

void RunJoiner::NoteMismatches() const {
  std::vector<std::string> findings;
  if (worst_.only_in_run > 0) {
    findings.push_back(Format("has {} that {} lacks, left out here",
                              Count(worst_.only_in_run, "dispatch"), base_.name));
  }
  if (worst_.only_in_base > 0) {
    findings.push_back(Format("lacks {} of the {}, whose values from it are missing",
                              worst_.only_in_base, Count(base_.dispatches.size(), "dispatch")));
  }
  if (findings.empty()) return;
  base_.notes.push_back({"unmatched_dispatches", Format("Passes differ in their launches: {} {}.",
                                                        worst_.run, Join(findings, ", and "))});
}

Workload JoinRuns(std::vector<Run> runs, Duration duration, MatchBy by) {
  if (runs.size() == 1) return std::move(runs[0].workload);
  for (Run& run : runs) RecordOwnDurations(run.workload);
  Run& fullest = *std::ranges::max_element(
      runs, {}, [](const Run& run) { return run.workload.dispatches.size(); });
  Workload joined = std::move(fullest.workload);
  std::vector<Pass> own_passes = std::exchange(joined.passes, {});

  RunJoiner joiner(joined, by);
  bool rotated = joined.class_count > 0;
  std::vector<std::vector<double>> durations;
  for (Run& run : runs) {
    std::vector<double>& of_run = durations.emplace_back(joined.dispatches.size(), kUnknown);
    if (&run == &fullest) {
      std::ranges::transform(joined.dispatches, of_run.begin(), &Dispatch::duration_ns);
      std::ranges::move(own_passes, std::back_inserter(joined.passes));
      continue;
    }
    const std::vector<DispatchIndex> match = joiner.Attach(run.workload);
    for (size_t i = 0; i < match.size(); ++i) {
      if (match[i] != kNoDispatch) of_run[match[i]] = run.workload.dispatches[i].duration_ns;
    }
    rotated |= run.workload.class_count > 0;
  }
  CombineDurations(runs, durations, duration, joined);
  joiner.NoteMismatches();
  if (rotated) AssignLaunchClasses(joined);
  return joined;
}

}  // namespace ridge
