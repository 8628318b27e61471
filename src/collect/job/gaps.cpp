#include "collect/job/gaps.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "select/kernel_name.hpp"
#include "select/kernel_symbol.hpp"
#include "store/native/joined_runs.hpp"

namespace ridge::collect {
namespace {

// Shares of GPU time: below the first a kernel is not named, below the second a class not refilled.
constexpr double kShareThatMatters = 0.01;
constexpr double kShareWorthFilling = 0.0001;
constexpr size_t kMostTargetClasses = 200;

struct Class {
  KernelIndex kernel = 0;
  double time_ns = 0;
  std::vector<uint64_t> launch_numbers;  // Of those that can be counted.
  std::set<size_t> passes;               // Of the joint plan.
};

std::vector<Class> ClassesOf(const Workload& workload, const std::vector<uint64_t>& numbers,
                             const record::Plan& plan) {
  std::vector<Class> classes(workload.class_count);
  for (size_t i = 0; i < workload.dispatches.size(); ++i) {
    const Dispatch& dispatch = workload.dispatches[i];
    Class& group = classes[dispatch.launch_class];
    group.kernel = dispatch.kernel;
    if (numbers[i] != 0) group.launch_numbers.push_back(numbers[i]);
    if (!std::isnan(dispatch.duration_ns)) group.time_ns += dispatch.duration_ns;
  }
  for (const Pass& pass : workload.passes) {
    const auto planned = std::ranges::find_if(plan.passes, [&](const record::Pass& candidate) {
      return std::ranges::equal(candidate.counters, pass.counters, {}, {}, &CounterColumn::name);
    });
    for (const DispatchIndex i : pass.dispatches) {
      classes[workload.dispatches[i].launch_class].passes.insert(planned - plan.passes.begin());
    }
  }
  std::ranges::stable_sort(classes, std::greater(), &Class::time_ns);
  return classes;
}

std::vector<Gaps::Kernel> KernelsThatMatter(const std::map<std::string, double>& shares) {
  std::vector<Gaps::Kernel> kernels;
  for (const auto& [name, share] : shares) {
    if (share >= kShareThatMatters) kernels.push_back({name, share});
  }
  std::ranges::stable_sort(kernels, std::greater(), &Gaps::Kernel::share_of_time);
  return kernels;
}

std::map<std::string, uint64_t> CodeHashes(std::span<const native::RecordedRun> runs) {
  std::map<std::string, uint64_t> hashes;
  for (const native::RecordedRun& run : runs) {
    for (const record::ProcessLog& log : run.processes) {
      for (const record::Kernel& kernel : log.kernels) {
        // ROCm's tool gives demangled names and no hash.
        uint64_t& hash = hashes[KernelNameFromSymbol(kernel.symbol)];
        if (kernel.code_hash != 0) hash = kernel.code_hash;
      }
    }
  }
  return hashes;
}

}  // namespace

record::Plan JointPlan(std::span<const native::RecordedRun> runs) {
  record::Plan joint;
  for (const native::RecordedRun& recorded : runs) {
    for (const record::Pass& pass : recorded.run.plan.passes) {
      if (std::ranges::count(joint.passes, pass.counters, &record::Pass::counters) == 0) {
        joint.passes.push_back(pass);
      }
    }
  }
  std::stable_partition(joint.passes.begin(), joint.passes.end(),
                        [](const auto& pass) { return pass.extra_runs == 0; });
  return joint;
}

Gaps FindGaps(std::span<const native::RecordedRun> runs, bool by_replay) {
  native::RecordedRun joined = native::JoinRuns({runs.begin(), runs.end()});
  const std::vector<uint64_t> numbers = std::move(joined.numbers);
  const Workload workload = native::Classify(std::move(joined));
  const record::Plan plan = JointPlan(runs);
  const std::vector<Class> classes = ClassesOf(workload, numbers, plan);
  double total_ns = 0;
  for (const Class& group : classes) total_ns += group.time_ns;

  Gaps gaps{.can_be_filled = workload.notes.empty()};
  std::map<std::string, double> shares;
  std::map<std::string, std::set<uint64_t>> targets;
  std::set<size_t> missing_passes;
  size_t target_classes = 0;
  for (const Class& group : classes) {
    const double share = total_ns > 0 ? group.time_ns / total_ns : 0;
    const size_t missing = plan.passes.size() - group.passes.size();
    const std::string& name = workload.kernels[group.kernel].name;
    gaps.can_be_filled = gaps.can_be_filled || !group.passes.empty();
    if (missing > 0 && group.launch_numbers.empty()) continue;
    (missing == 0 ? gaps.complete_share : shares[name]) += share;
    if (missing == 0 || (share > 0 && share < kShareWorthFilling)) continue;
    gaps.missing_readings += missing;
    if (++target_classes > kMostTargetClasses) continue;
    // The last launches, as the first ones may find other data or colder caches.
    const size_t count = std::min(by_replay ? 1 : missing, group.launch_numbers.size());
    targets[name].insert(group.launch_numbers.rbegin(),
                         group.launch_numbers.rbegin() + static_cast<ptrdiff_t>(count));
    for (size_t pass = 0; pass < plan.passes.size(); ++pass) {
      if (!group.passes.contains(pass)) missing_passes.insert(pass);
    }
  }
  gaps.kernels = KernelsThatMatter(shares);
  for (const size_t pass : missing_passes) gaps.plan.passes.push_back(plan.passes[pass]);
  for (const auto& [name, launches] : targets) {
    gaps.targets.push_back({name, {launches.begin(), launches.end()}});
    gaps.target_launches += launches.size();
  }
  return gaps;
}

void CheckSameCode(std::span<const native::RecordedRun> earlier, const native::RecordedRun& later) {
  const std::map<std::string, uint64_t> before = CodeHashes(earlier);
  const std::map<std::string, uint64_t> now = CodeHashes({&later, 1});
  bool shares_a_kernel = before.empty() || now.empty();
  for (const auto& [name, hash] : now) {
    const auto old = before.find(name);
    if (old == before.end()) continue;
    shares_a_kernel = true;
    if (hash != 0 && old->second != 0 && hash != old->second) {
      throw Error(
          "the code of {} has changed since the workload was recorded, so nothing was added; "
          "profile under a new name, or with --overwrite",
          ShortKernelName(name));
    }
  }
  if (!shares_a_kernel) {
    throw Error("this program launches none of the workload's kernels, so nothing was added");
  }
}

}  // namespace ridge::collect
