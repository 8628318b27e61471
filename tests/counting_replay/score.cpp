#include "counting_replay/score.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "store/workload/launch_classes.hpp"

namespace ridge::test {
namespace {

struct Mean {
  double sum = 0;
  double weight = 0;

  void Add(double value, double its_weight = 1) {
    sum += value * its_weight;
    weight += its_weight;
  }
  [[nodiscard]] double Get() const { return weight > 0 ? sum / weight : 0; }
};

double ErrorOf(double estimate, double truth) {
  return estimate == truth ? 0 : 100 * std::min(std::abs(estimate - truth) / truth, 1.0);
}

// What a profile of the stream would hold, in classes.
Workload Classed(const Stream& stream, const Machine& machine, const Counting& counting) {
  Workload workload;
  workload.passes.resize(machine.Passes(), {.counters = {{std::string(kSentinelCounter)}}});
  std::vector<uint64_t> buffers;
  int64_t start_ns = 0;
  int64_t idle_ns = 0;
  for (DispatchIndex i = 0; i < stream.launches.size(); ++i) {
    const TrueLaunch& launch = stream.launches[i];
    const PassSet& passes = counting.passes[i];
    const LaunchEvidence shown = machine.Show(launch, passes);
    if (!launch.overlaps || passes.any() || counting.passes[i - 1].any()) start_ns = idle_ns;
    const int64_t end_ns = start_ns + std::llround(launch.duration_ns);
    idle_ns = std::max(idle_ns, end_ns);
    workload.kernels.resize(std::max<size_t>(workload.kernels.size(), launch.kernel + 1));
    workload.dispatches.push_back({.start_ns = start_ns,
                                   .end_ns = end_ns,
                                   .duration_ns = shown.duration_ns,
                                   .arguments_hash = shown.arguments,
                                   .kernel = launch.kernel,
                                   .shape = launch.shape});
    buffers.push_back(shown.buffers);
    for (size_t pass = 0; passes.any() && pass < machine.Passes(); ++pass) {
      if (!passes[pass]) continue;
      workload.passes[pass].dispatches.push_back(i);
      workload.passes[pass].counters[0].values.push_back(shown.instructions);
    }
  }
  AssignLaunchClasses(workload, buffers);
  return workload;
}

Workload ClassedWithout(const RecordedProfile& profile, const std::vector<bool>& hidden) {
  Workload workload;
  workload.kernels.resize(profile.log.kernels.size());
  workload.passes.resize(profile.plan.passes.size(),
                         {.counters = {{std::string(kSentinelCounter)}}});
  std::vector<uint64_t> buffers;
  for (const record::Launch& launch : profile.log.launches) {
    const auto index = static_cast<DispatchIndex>(buffers.size());
    buffers.push_back(launch.buffers_hash);
    workload.dispatches.push_back(
        {.start_ns = launch.start_ns,
         .end_ns = launch.start_ns + static_cast<int64_t>(launch.duration_ns),
         .duration_ns = launch.duration_ns > 0 ? static_cast<double>(launch.duration_ns) : kUnknown,
         .arguments_hash = launch.arguments_hash,
         .kernel = launch.kernel,
         .shape = launch.shape});
    if (hidden[index]) continue;
    for (const record::Reading& reading : launch.readings) {
      workload.passes[reading.pass].dispatches.push_back(index);
      workload.passes[reading.pass].counters[0].values.push_back(profile.InstructionsOf(launch));
    }
  }
  AssignLaunchClasses(workload, buffers);
  return workload;
}

// The mean error of a reading's totals, if they are estimated as the mean of the other readings.
double ErrorOfTotals(const record::Reading& reading, const record::Pass& pass,
                     const std::vector<const record::Reading*>& others) {
  Mean error;
  for (size_t i = 0; i < pass.counters.size(); ++i) {
    if (!pass.counters[i].ends_with(".sum") || !(reading.values[i] > 0)) continue;
    Mean estimate;
    for (const record::Reading* other : others) estimate.Add(other->values[i]);
    error.Add(ErrorOf(estimate.Get(), reading.values[i]));
  }
  return error.Get();
}

}  // namespace

LaunchEvidence Machine::Show(const TrueLaunch& launch, const PassSet& passes) const {
  LaunchEvidence shown{.passes = passes};
  if (back_end != BackEnd::kRocm) {
    shown.arguments = launch.arguments;
    shown.buffers = launch.buffers;
  }
  if (passes.none()) shown.duration_ns = launch.duration_ns;
  for (size_t pass = 0; passes.any() && pass < Passes(); ++pass) {
    if (passes[pass] && ReadsTime(pass)) shown.duration_ns = launch.counted_ns;
    if (passes[pass] && ReadsInstructions(pass)) shown.instructions = launch.instructions;
  }
  return shown;
}

Score ScoreOf(const Stream& stream, const Machine& machine) {
  const Counting counting = Simulate(stream, machine);
  const Workload workload = Classed(stream, machine, counting);
  std::vector<std::vector<Mean>> estimates(workload.class_count,
                                           std::vector<Mean>(machine.Passes()));
  for (size_t pass = 0; pass < machine.Passes(); ++pass) {
    for (const DispatchIndex i : workload.passes[pass].dispatches)
      estimates[workload.dispatches[i].launch_class][pass].Add(stream.launches[i].work);
  }
  Mean error, complete, summary;
  for (size_t i = 0; i < stream.launches.size(); ++i) {
    const TrueLaunch& launch = stream.launches[i];
    const std::vector<Mean>& passes = estimates[workload.dispatches[i].launch_class];
    for (const Mean& estimate : passes) {
      if (estimate.weight > 0) error.Add(ErrorOf(estimate.Get(), launch.work), launch.duration_ns);
    }
    const size_t first_lacking = std::ranges::find(passes, 0, &Mean::weight) - passes.begin();
    complete.Add(first_lacking == passes.size() ? 100 : 0, launch.duration_ns);
    summary.Add(first_lacking >= kSummaryPasses ? 100 : 0, launch.duration_ns);
  }
  return {error.Get(), complete.Get(), summary.Get(), counting.added_s};
}

Score MeanOf(std::span<const Score> scores) {
  Score mean;
  for (const auto part : {&Score::error, &Score::complete, &Score::summary, &Score::added_s}) {
    for (const Score& score : scores)
      mean.*part += score.*part / static_cast<double>(scores.size());
  }
  return mean;
}

Score HeldOutScoreOf(const RecordedProfile& profile) {
  constexpr size_t kFolds = 5;
  const std::vector<record::Launch>& launches = profile.log.launches;
  Mean error, given;
  for (size_t fold = 0; fold < kFolds; ++fold) {
    std::vector<bool> hidden;
    size_t counted = 0;
    for (const record::Launch& launch : launches)
      hidden.push_back(launch.readings.size() == 1 && counted++ % kFolds == fold);
    const Workload workload = ClassedWithout(profile, hidden);
    std::map<std::pair<uint32_t, uint32_t>, std::vector<const record::Reading*>> by_class_and_pass;
    for (size_t i = 0; i < launches.size(); ++i) {
      for (const record::Reading& reading : launches[i].readings) {
        if (!hidden[i])
          by_class_and_pass[{workload.dispatches[i].launch_class, reading.pass}].push_back(
              &reading);
      }
    }
    for (size_t i = 0; i < launches.size(); ++i) {
      if (!hidden[i]) continue;
      const record::Reading& reading = launches[i].readings.front();
      const auto& others = by_class_and_pass[{workload.dispatches[i].launch_class, reading.pass}];
      const auto time_ns = static_cast<double>(launches[i].duration_ns);
      given.Add(others.empty() ? 0 : 100, time_ns);
      if (!others.empty())
        error.Add(ErrorOfTotals(reading, profile.plan.passes[reading.pass], others), time_ns);
    }
  }
  return {.error = error.Get(), .complete = given.Get()};
}

}  // namespace ridge::test
