#include "analysis/program/range_times.hpp"

#include <cmath>
#include <set>

#include "analysis/program/summary_lists.hpp"
#include "store/timeline/kind_names.hpp"

namespace ridge::timeline {
namespace {

constexpr uint64_t kFewestSteps = 3;

// PyTorch's own profiler records every operator as a range, and an export may have merged events.
bool IsNeverAStep(std::string_view name) {
  return name.starts_with("aten::") || name.starts_with("autograd::") || name == kMergedName;
}

}  // namespace

std::string FamilyOf(const std::string& name) {
  constexpr std::string_view kDigits = "0123456789";
  const size_t last = name.find_last_of(kDigits);
  if (last == std::string::npos) return "";
  const std::string before = name.substr(0, name.find_last_not_of(kDigits, last) + 1);
  return before + (before.ends_with('#') ? "" : "#") + name.substr(last + 1);
}

void RangeTimes::AddRange(const Event& range, uint32_t process, bool is_on_gpu) {
  Sum& sum = sums_[range.name];
  // torch.profiler draws a thread's range again on each queue that ran its work.
  if (is_on_gpu && !sum.is_on_gpu) return;
  if (!is_on_gpu && sum.is_on_gpu) sum = {.is_on_gpu = false};
  sum.repeats = sum.repeats || (sum.count > 0 && sum.last_process == process);
  sum.last_process = process;
  ++sum.count;
  sum.extent.Widen(range.begin_ns, range.End());
  sum.total_ns += static_cast<double>(range.duration_ns);
  if (range.flags & kUnfinished) {
    sum.unfinished_ns += static_cast<double>(range.duration_ns);
    return;
  }
  ++sum.whole_count;
  sum.durations.Add(static_cast<double>(std::max<int64_t>(range.duration_ns, 1)));
  sum.min_ns = std::min(sum.min_ns, range.duration_ns);
  if (range.duration_ns <= sum.max_ns) return;
  sum.max_ns = range.duration_ns;
  sum.slowest_begin_ns = range.begin_ns;
}

void RangeTimes::AddGpuWork(const Event& work, uint32_t ranges) {
  if (ranges >= gpu_ns_.size()) gpu_ns_.resize(ranges + 1);
  gpu_ns_[ranges] += static_cast<double>(work.duration_ns);
}

// Libraries have ranges of their own, which repeat with the steps but fill little of them.
bool RangeTimes::Sum::LooksLikeSteps(int64_t recorded_ns) const {
  const auto extent_ns =
      static_cast<double>(std::min(extent.end_ns - extent.begin_ns, recorded_ns));
  return repeats && whole_count >= kFewestSteps && std::max(total_ns, gpu_ns) >= extent_ns / 10;
}

void RangeTimes::Sum::Absorb(const Sum& other) {
  extent.Widen(other.extent.begin_ns, other.extent.end_ns);
  count += other.count;
  whole_count += other.whole_count;
  total_ns += other.total_ns;
  unfinished_ns += other.unfinished_ns;
  gpu_ns += other.gpu_ns;
  min_ns = std::min(min_ns, other.min_ns);
  if (other.max_ns > max_ns) slowest_begin_ns = other.slowest_begin_ns;
  max_ns = std::max(max_ns, other.max_ns);
  repeats = repeats || other.repeats;
  for (const auto& [bin, ranges] : other.durations.Bins()) durations.AddBin(bin, ranges);
}

RangeTotal RangeTimes::Sum::ToTotal(std::string name, int64_t origin_ns) const {
  Total total{std::move(name), count, total_ns, NAN, count - whole_count, unfinished_ns};
  if (whole_count == 0) return {std::move(total), gpu_ns, NAN, NAN, NAN};
  const auto shortest = static_cast<double>(min_ns);
  const auto longest = static_cast<double>(max_ns);
  total.max_ns = longest;
  return {std::move(total),
          gpu_ns,
          shortest,
          std::clamp(durations.Quantile(0.5), shortest, longest),
          std::clamp(durations.Quantile(0.95), shortest, longest),
          slowest_begin_ns - origin_ns};
}

// Bins grow by one factor, so that a first step that is far slower does not flatten the rest.
std::vector<DurationBin> RangeTimes::Sum::Histogram() const {
  constexpr double kMostBins = 10;
  constexpr double kNarrowestRatio = 1.02;
  const auto shortest = static_cast<double>(std::max<int64_t>(min_ns, 1));
  const double spread = std::log(std::max(static_cast<double>(max_ns) / shortest, 1.0));
  const double size = std::clamp(std::floor(spread / std::log(kNarrowestRatio)), 1.0, kMostBins);
  std::vector<DurationBin> bins(static_cast<size_t>(size));
  for (size_t i = 0; i < bins.size(); ++i) {
    bins[i] = {shortest * std::exp(spread * static_cast<double>(i) / size),
               shortest * std::exp(spread * static_cast<double>(i + 1) / size)};
  }
  for (const auto& [bin, ranges] : durations.Bins()) {
    std::ranges::upper_bound(bins.begin(), bins.end() - 1, QuantileSketch::ValueOf(bin), {},
                             &DurationBin::to_ns)
        ->count += ranges;
  }
  return bins;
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

std::map<std::string, RangeTimes::Sum> RangeTimes::TakeFamilies(const Tables& tables) {
  // "layer 3" comes again in every step, and stays apart from "layer 4".
  std::map<std::string, uint64_t> members;
  for (const auto& [name, sum] : sums_) {
    if (!sum.repeats) ++members[FamilyOf(tables.Names()[name])];
  }
  members[""] = 0;
  std::map<std::string, Sum> families;
  for (; !sums_.empty(); sums_.erase(sums_.begin())) {
    const auto& [name, sum] = *sums_.begin();
    const std::string family = FamilyOf(tables.Names()[name]);
    const bool is_member = !sum.repeats && members[family] >= kFewestSteps;
    Sum& joined = families[is_member ? family : tables.Names()[name]];
    joined.Absorb(sum);
    joined.repeats = joined.repeats || is_member;
  }
  return families;
}

void RangeTimes::Finish(const Timeline& timeline, const std::vector<StackFrame>& stacks,
                        Summary& summary) {
  ShareOutGpuTime(stacks);
  for (const auto& [name, sum] : TakeFamilies(timeline.GetTables())) {
    const RangeTotal& total =
        summary.ranges.emplace_back(sum.ToTotal(name, timeline.GetFacts().span.begin_ns));
    if (sum.LooksLikeSteps(summary.recorded_ns) && !IsNeverAStep(name) &&
        (!summary.steps || total.total_ns > summary.steps->range.total_ns)) {
      summary.steps = {total, sum.Histogram()};
    }
  }
  KeepGreatest(summary.ranges, &RangeTotal::total_ns);
}

}  // namespace ridge::timeline
