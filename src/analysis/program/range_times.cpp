#include "analysis/program/range_times.hpp"

#include <array>
#include <set>

#include "analysis/program/summary_lists.hpp"
#include "store/timeline/kind_names.hpp"

namespace ridge::timeline {
namespace {

constexpr uint64_t kFewestSteps = 3;

// PyTorch and XLA mark parts of a step with ranges of their own, and an export may have merged
// events.
bool IsNeverAStep(std::string_view name) {
  constexpr auto kOfFrameworks = std::to_array<std::string_view>(
      {"aten::", "autograd::", "Optimizer.", "enumerate(DataLoader)",
       "nccl:", "gloo:", "FSDP::", "FullyShardedDataParallel.", "DistributedDataParallel.",
       "Torch-Compiled Region", "TorchDynamo ", "CompiledFunction", "## Call CompiledFxGraph",
       "PJRT_", "PjRt", "CommonPjRt", "Tfrt"});
  return name == kMergedName ||
         std::ranges::any_of(kOfFrameworks, [&](auto start) { return name.starts_with(start); });
}

// Libraries have ranges of their own, which repeat with the steps but fill little of them.
bool LooksLikeSteps(const RangeSum& sum, int64_t recorded_ns) {
  const auto extent_ns =
      static_cast<double>(std::min(sum.extent.end_ns - sum.extent.begin_ns, recorded_ns));
  return sum.repeats && !sum.is_operator && sum.whole_count >= kFewestSteps &&
         std::max(sum.total_ns, sum.gpu_ns) >= extent_ns / 10;
}

}  // namespace

std::string FamilyOf(const std::string& name) {
  constexpr std::string_view kDigits = "0123456789";
  const size_t last = name.find_last_of(kDigits);
  if (last == std::string::npos) return "";
  const std::string before = name.substr(0, name.find_last_not_of(kDigits, last) + 1);
  return before + (before.ends_with('#') ? "" : "#") + name.substr(last + 1);
}

std::vector<bool> NamesOfSteps(const Tables& tables, const Steps& steps) {
  std::vector<bool> are_of_steps;
  for (const std::string& name : tables.Names()) {
    are_of_steps.push_back(!steps.are_inferred &&
                           (name == steps.range.name || FamilyOf(name) == steps.range.name));
  }
  return are_of_steps;
}

void RangeTimes::AddRange(const Event& range, uint32_t process, bool is_on_gpu) {
  RangeSum& sum = sums_[range.name];
  // torch.profiler draws a thread's range again on each queue that ran its work.
  if (is_on_gpu && !sum.is_on_gpu) return;
  if (!is_on_gpu && sum.is_on_gpu) sum = {.is_on_gpu = false};
  sum.Add(range, process);
}

void RangeTimes::AddGpuWork(const Event& work, uint32_t ranges) {
  if (ranges >= gpu_ns_.size()) gpu_ns_.resize(ranges + 1);
  gpu_ns_[ranges] += static_cast<double>(work.duration_ns);
}

void RangeTimes::ShareOutGpuTime(const std::vector<StackFrame>& stacks) {
  for (uint32_t stack = 1; stack < gpu_ns_.size(); ++stack) {
    if (gpu_ns_[stack] == 0) continue;
    std::set<uint32_t> names;
    for (uint32_t i = stack; i != 0; i = stacks[i].parent) names.insert(stacks[i].name);
    for (const uint32_t name : names) {
      if (const auto sum = sums_.find(name); sum != sums_.end())
        sum->second.gpu_ns += gpu_ns_[stack];
    }
  }
}

std::map<std::string, RangeSum> RangeTimes::TakeFamilies(const Tables& tables) {
  // "layer 3" comes again in every step, and stays apart from "layer 4".
  std::map<std::string, uint64_t> members;
  for (const auto& [name, sum] : sums_) {
    if (!sum.repeats) ++members[FamilyOf(tables.Names()[name])];
  }
  members[""] = 0;
  std::map<std::string, RangeSum> families;
  for (; !sums_.empty(); sums_.erase(sums_.begin())) {
    const auto& [name, sum] = *sums_.begin();
    const std::string family = FamilyOf(tables.Names()[name]);
    const bool is_member =
        family == kProfilerStep || (!sum.repeats && members[family] >= kFewestSteps);
    RangeSum& joined = families[is_member ? family : tables.Names()[name]];
    if (is_member && joined.count > 0) joined.series.Absorb(sum.series);
    joined.Absorb(sum);
    joined.repeats = joined.repeats || is_member;
  }
  for (auto& [name, family] : families) family.series.Order();
  return families;
}

void RangeTimes::Finish(const Timeline& timeline, const std::vector<StackFrame>& stacks,
                        Summary& summary) {
  ShareOutGpuTime(stacks);
  for (const auto& [name, sum] : TakeFamilies(timeline.GetTables())) {
    const RangeTotal& total =
        summary.ranges.emplace_back(sum.ToTotal(name, timeline.GetFacts().span.begin_ns));
    if (summary.steps && summary.steps->range.name == kProfilerStep) continue;
    if ((name == kProfilerStep && sum.whole_count > 0) ||
        (LooksLikeSteps(sum, summary.recorded_ns) && !IsNeverAStep(name) &&
         (!summary.steps || total.total_ns > summary.steps->range.total_ns))) {
      summary.steps = sum.ToSteps(name, timeline.GetFacts().span.begin_ns);
      step_tracks_ = sum.tracks;
    }
  }
  KeepGreatest(summary.ranges, &RangeTotal::total_ns);
}

}  // namespace ridge::timeline
