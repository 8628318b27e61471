#include "store/timer/scaled_counts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/format.hpp"
#include "base/moments.hpp"
#include "base/reorder.hpp"
#include "select/likeness.hpp"
#include "select/timer_columns.hpp"
#include "store/native/rank_totals.hpp"
#include "store/timer/lenders.hpp"

namespace ridge::timer {
namespace {

// A counter of the timer that grows with the counters which have `mark` in their names.
struct Gauge {
  std::string_view mark;
  std::string_view counter;
};
constexpr auto kGauges = std::to_array<Gauge>({
    {"_tensor", "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"},
    {"lts__", "lts__t_sectors.sum"},
    {"__warps_", "sm__warps_active.sum"},
    {"_cycles_", "sm__cycles_active.sum"},
    {"", kSentinelCounter},
});
constexpr size_t kInstructions = kGauges.size() - 1;

size_t GaugeOf(std::string_view counter) {
  const auto fits = [&](const Gauge& gauge) {
    return counter.find(gauge.mark) != std::string_view::npos;
  };
  return std::ranges::find_if(kGauges, fits) - kGauges.begin();
}

// What the timer saw of a class.
struct Seen {
  std::array<Moments, kGauges.size()> gauges;
  Moments spread;
  Moments shared;
};

std::unordered_map<uint32_t, Seen> SeenByClass(const Workload& workload) {
  std::unordered_map<uint32_t, Seen> classes;
  for (const Pass& pass : workload.passes) {
    if (!pass.Find(TimerColumn(kSentinelCounter))) continue;
    std::array<const CounterColumn*, kGauges.size()> columns{};
    for (size_t i = 0; i < kGauges.size(); ++i)
      columns[i] = pass.Find(TimerColumn(kGauges[i].counter));
    const std::vector<double>& spreads = pass.Find(kSpreadColumn)->values;
    const std::vector<double>& shared = pass.Find(kSharedColumn)->values;
    for (size_t row = 0; row < pass.dispatches.size(); ++row) {
      const Dispatch& launch = workload.dispatches[pass.dispatches[row]];
      Seen& seen = classes[launch.launch_class];
      seen.spread.Add(spreads[row]);
      seen.shared.Add(shared[row]);
      for (size_t i = 0; i < kGauges.size(); ++i) {
        const double weight = IsPercentOfPeak(kGauges[i].counter) ? launch.duration_ns : 1;
        if (columns[i]) seen.gauges[i].Add(weight * columns[i]->values[row]);
      }
    }
  }
  return classes;
}

// What each class's counted launches executed.
std::unordered_map<uint32_t, Moments> InstructionsByClass(const Workload& workload) {
  std::unordered_map<uint32_t, Moments> classes;
  for (const Pass& pass : workload.passes) {
    const auto sentinel = std::ranges::find_if(pass.counters, IsSentinel, &CounterColumn::name);
    for (size_t row = 0; sentinel != pass.counters.end() && row < pass.dispatches.size(); ++row)
      classes[workload.dispatches[pass.dispatches[row]].launch_class].Add(sentinel->values[row]);
  }
  return classes;
}

class Scaler {
 public:
  explicit Scaler(const Workload& workload)
      : workload_(workload),
        seen_(SeenByClass(workload)),
        instructions_(InstructionsByClass(workload)),
        examples_(ExamplesOfClasses(workload)) {}

  // It has no rows if no class can borrow.
  [[nodiscard]] Pass Scale(const Pass& counted) const {
    // Counts grow in step with the work over a far wider range than rates stay the same.
    constexpr double kFarthestRatio = 8;
    Pass pass = CopyOf(counted);
    const std::map<uint32_t, Lender> classes = ClassesOf(pass);
    Lenders<const Lender*> lenders(workload_);
    for (const auto& [number, lender] : classes) {
      if (lender.instructions > 0) lenders.At(*lender.launch, lender.instructions) = &lender;
    }
    for (const DispatchIndex borrower : examples_) {
      const Dispatch& launch = workload_.dispatches[borrower];
      const Seen* seen = SeenOf(launch);
      if (!seen || classes.contains(launch.launch_class)) continue;
      const auto nearest =
          lenders.Nearest(launch, seen->gauges[kInstructions].Mean(), kFarthestRatio);
      if (nearest) AddRow(borrower, *seen, *nearest, pass);
      if (pass.dispatches.size() - counted.dispatches.size() == kMostBorrowers) break;
    }
    return pass.dispatches.size() > counted.dispatches.size() ? pass : Pass();
  }

 private:
  static constexpr size_t kQualifiers = 3;

  struct Lender {
    const Dispatch* launch = nullptr;
    const Seen* seen = nullptr;  // Null for a class without a time, which the timer cannot know.
    double instructions = 0;
    std::vector<Moments> counts;
  };

  [[nodiscard]] const Seen* SeenOf(const Dispatch& launch) const {
    const auto found = seen_.find(launch.launch_class);
    return found == seen_.end() ? nullptr : &found->second;
  }

  static Pass CopyOf(const Pass& counted) {
    Pass pass;
    pass.dispatches = counted.dispatches;
    for (const std::string_view name : {kSpreadColumn, kSharedColumn, kLentColumn})
      pass.counters.push_back({std::string(name), std::vector<double>(pass.dispatches.size())});
    for (const CounterColumn& column : counted.counters) {
      if (column.name != kDurationCounter)
        pass.counters.push_back({ScaledColumn(column.name), column.values});
    }
    return pass;
  }

  [[nodiscard]] std::map<uint32_t, Lender> ClassesOf(const Pass& copy) const {
    std::map<uint32_t, Lender> classes;
    for (size_t row = 0; row < copy.dispatches.size(); ++row) {
      const Dispatch& launch = workload_.dispatches[copy.dispatches[row]];
      Lender& lender = classes[launch.launch_class];
      lender.launch = &launch;
      lender.seen = SeenOf(launch);
      if (const auto known = instructions_.find(launch.launch_class);
          known != instructions_.end()) {
        lender.instructions = known->second.Mean();
      } else if (lender.seen) {
        lender.instructions = lender.seen->gauges[kInstructions].Mean();
      }
      lender.counts.resize(copy.counters.size());
      for (size_t i = kQualifiers; i < copy.counters.size(); ++i)
        lender.counts[i].Add(copy.counters[i].values[row]);
    }
    return classes;
  }

  static void AddRow(DispatchIndex borrower, const Seen& seen,
                     const Lenders<const Lender*>::Match& match, Pass& pass) {
    const Seen* const theirs = match.lender->seen;
    // How far the timer was off for the lender hints at how far it is for the borrower.
    const double error =
        theirs ? theirs->gauges[kInstructions].Mean() / match.lender->instructions - 1 : 0;
    const double spread = 0.02 + 0.1 * match.Distance() + std::hypot(seen.spread.Mean(), error);
    const double shared = std::fmax(seen.shared.Mean(), theirs ? theirs->shared.Mean() : 0);
    pass.dispatches.push_back(borrower);
    auto column = pass.counters.begin();
    for (const double qualifier : {spread, std::round(shared), 1.0})
      (column++)->values.push_back(qualifier);
    for (size_t i = kQualifiers; i < pass.counters.size(); ++i, ++column) {
      const size_t gauge = GaugeOf(column->name);
      const bool is_gauged = gauge != kInstructions && theirs && theirs->gauges[gauge].Mean() > 0;
      const double ratio =
          is_gauged ? seen.gauges[gauge].Mean() / theirs->gauges[gauge].Mean() : match.ratio;
      const double count = match.lender->counts[i].Mean();
      column->values.push_back(native::IsRatioCounter(column->name) ? count
                                                                    : std::round(ratio * count));
    }
  }

  const Workload& workload_;
  const std::unordered_map<uint32_t, Seen> seen_;
  const std::unordered_map<uint32_t, Moments> instructions_;
  const std::vector<DispatchIndex> examples_;
};

}  // namespace

void AddScaledCounts(Workload& workload) {
  std::vector<Pass> scaled;
  const Scaler scaler(workload);
  for (size_t i = 0; i < workload.passes.size(); ++i) {
    const Pass& counted = workload.passes[i];
    if (counted.IsFromTimer() || counted.dispatches.empty()) continue;
    Pass pass = scaler.Scale(counted);
    pass.name = Format("pass {}, scaled by the timer", i + 1);
    if (!pass.dispatches.empty()) scaled.push_back(std::move(pass));
  }
  Append(workload.passes, std::move(scaled));
}

}  // namespace ridge::timer
