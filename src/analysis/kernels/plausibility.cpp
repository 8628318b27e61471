#include "analysis/kernels/plausibility.hpp"

#include <set>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

// Counters and times come from different passes, so a saturated unit can read slightly over.
constexpr double kHighestPlausiblePercent = 103;
constexpr double kLowestSoundCoverage = 0.9;
constexpr double kMostSoundPoints = 15;
constexpr size_t kCasesNamed = 3;

std::string Cases(std::vector<std::string> cases) {
  if (cases.size() <= kCasesNamed) return Join(cases, ", ");
  const size_t more = cases.size() - kCasesNamed;
  cases.resize(kCasesNamed);
  return Format("{} and {} more", Join(cases, ", "), more);
}

// How far a load from the timer may be off.
double PointsOff(const Load& load) {
  return load.estimate && load.estimate->is_from_timer ? load.percent * load.estimate->spread : 0;
}

void FindAbovePeak(const KernelAnalysis& kernel, const Layout& layout,
                   std::vector<std::string>& cases) {
  std::set<std::string> seen;
  const auto check = [&](const std::string& metric, double percent) {
    if (percent > kHighestPlausiblePercent && seen.insert(metric).second) {
      cases.push_back(Format("{} of kernel {} ({:.0f}%)", metric, kernel.row, percent));
    }
  };
  check(kernel.bottleneck.compute.metric, kernel.bottleneck.compute.percent);
  check(kernel.bottleneck.memory.metric, kernel.bottleneck.memory.percent);
  for (size_t table = 0; table < layout.tables.size(); ++table) {
    for (size_t row = 0; row < layout.tables[table].entries.size(); ++row) {
      const Entry& entry = layout.tables[table].entries[row];
      const MetricValue& value = kernel.metrics[table][row];
      const bool is_share = entry.unit == "percent" && !value.Has(Statistic::kPeak);
      check(entry.name, value[is_share ? Statistic::kAvg : Statistic::kPercentOfPeak]);
    }
  }
}

}  // namespace

void AddPlausibilityNotes(Analysis& analysis) {
  std::vector<std::string> above_peak;
  std::vector<std::string> partly_counted;
  std::vector<std::string> rough;
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (!kernel.is_detailed) continue;
    FindAbovePeak(kernel, analysis.layout, above_peak);
    const Estimate estimate =
        Weaker(kernel.bottleneck.compute.estimate, kernel.bottleneck.memory.estimate)
            .value_or(Estimate());
    if (estimate.time_coverage < kLowestSoundCoverage) {
      partly_counted.push_back(
          Format("{:.0f}% of the time of kernel {}", 100 * estimate.time_coverage, kernel.row));
    }
    if (const double points =
            std::fmax(PointsOff(kernel.bottleneck.compute), PointsOff(kernel.bottleneck.memory));
        points > kMostSoundPoints && kernel.percent >= 1) {
      rough.push_back(Format("{} ({:.0f} points)", kernel.row, points));
    }
  }
  if (!above_peak.empty()) {
    analysis.notes.push_back(
        {"above_peak", Format("Above peak: {}. Passes may have run differently, or the system info "
                              "may be wrong (see --specs-correction).",
                              Cases(above_peak))});
  }
  if (!rough.empty()) {
    analysis.notes.push_back(
        {"rough_samples", Format("The timer's samples were too coarse or too few for some kernels, "
                                 "whose loads may be well off: {}.",
                                 Cases(rough))});
  }
  if (!partly_counted.empty()) {
    analysis.notes.push_back(
        {"partial_coverage", Format("Some launches resemble none that was counted or sampled, so "
                                    "the estimates describe {}.",
                                    Cases(partly_counted))});
  }
}

}  // namespace ridge
