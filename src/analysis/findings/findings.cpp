#include "analysis/findings/findings.hpp"

#include <map>
#include <numbers>

#include "analysis/kernels/metric_query.hpp"

namespace ridge {
namespace {

// Less than this is lost in the noise between two runs.
constexpr double kSmallestSpeedup = 1.08;
// Below this share of a kernel's time, estimates do not describe the kernel.
constexpr double kLowestCoverage = 0.5;

// The numbers under which a query holds a rule's formulas and metrics.
struct RuleQuery {
  std::vector<size_t> conditions;
  std::optional<size_t> remaining;
  std::vector<size_t> evidence;
};

RuleQuery Ask(const RuleDefinition& rule, MetricQuery& query) {
  RuleQuery numbers;
  for (const Formula& condition : rule.conditions)
    numbers.conditions.push_back(query.AddFormula(condition));
  if (rule.remaining) numbers.remaining = query.AddFormula(*rule.remaining);
  for (const std::string& metric : rule.evidence)
    numbers.evidence.push_back(query.AddMetric(metric));
  return numbers;
}

double SoundAverage(const MetricValue& value) {
  const bool is_thin = value.estimate && (value.estimate->time_coverage < kLowestCoverage ||
                                          value.estimate->is_shared);
  return is_thin ? kUnknown : value[Statistic::kAvg];
}

// A factor of two around the expected speed-up, and less where that is close to 1.
void SetRange(double expected, Finding& finding) {
  finding.speedup_low = std::max(expected / std::numbers::sqrt2, 1 + (expected - 1) / 4);
  finding.speedup_high = std::min({2 * finding.speedup_low, 1 + (expected - 1) * 3});
}

// The rules applied to one kernel.
class Diagnosis {
 public:
  Diagnosis(const Catalog& catalog, const Analysis& analysis, const MetricQuery& query, size_t set,
            size_t kernel)
      : catalog_(catalog),
        lineage_(catalog.LineageOf(analysis.device)),
        query_(query),
        set_(set),
        index_(kernel),
        kernel_(analysis.kernels[kernel]) {}

  void Apply(const RuleDefinition& rule, const RuleQuery& numbers, std::vector<Finding>& findings) {
    const auto applies = [&](const std::string& name) { return applied_.contains(name); };
    const auto holds = [&](size_t number) { return SoundAverage(query_.Result(number, set_)) > 0; };
    const auto parent = std::ranges::find_if(rule.under, applies);
    if ((parent == rule.under.end() && !rule.under.empty()) ||
        std::ranges::any_of(rule.unless, applies) || (rule.is_last_resort && has_cause_) ||
        static_cast<double>(kernel_.timing.count) < rule.min_launches ||
        !std::ranges::all_of(numbers.conditions, holds)) {
      return;
    }
    if (rule.under.empty()) {
      applied_[rule.name] = rule.problem.Or(lineage_, rule.name);
      return;
    }

    const double expected = 1 / SoundAverage(query_.Result(*numbers.remaining, set_));
    if (!std::isfinite(expected) || (expected < kSmallestSpeedup && !rule.is_last_resort)) return;
    has_cause_ = true;
    applied_[rule.name] = applied_.at(*parent);
    findings.push_back(Describe(rule, numbers, std::max(expected, 1.0)));
  }

 private:
  [[nodiscard]] Finding Describe(const RuleDefinition& rule, const RuleQuery& numbers,
                                 double expected) const {
    Finding finding{.rule = rule.name,
                    .kernel = index_,
                    .limiter = applied_.at(rule.name),
                    .problem = rule.problem.Or(lineage_, ""),
                    .advice = rule.advice.Or(lineage_, ""),
                    .assumption = rule.assumption.Or(lineage_, ""),
                    .program_percent = kernel_.percent * (1 - 1 / expected)};
    SetRange(expected, finding);
    if (rule.is_last_resort) {
      // This is the way to a peak that no kernel reaches, so little of it can be expected.
      finding.speedup_low = 1;
      finding.speedup_high = expected;
      finding.program_percent /= 4;
    }
    finding.estimate = query_.Result(*numbers.remaining, set_).estimate;
    for (const size_t condition : numbers.conditions) {
      finding.estimate = Weaker(finding.estimate, query_.Result(condition, set_).estimate);
    }
    for (size_t i = 0; i < rule.evidence.size(); ++i) {
      const MetricDefinition& metric = catalog_.metrics.at(rule.evidence[i]);
      const MetricValue& value = query_.Result(numbers.evidence[i], set_);
      if (value.missing) continue;
      finding.estimate = Weaker(finding.estimate, value.estimate);
      finding.evidence.push_back({rule.evidence[i], metric.label.Or(lineage_, rule.evidence[i]),
                                  metric.unit.Or(lineage_, ""), value[Statistic::kAvg],
                                  value.estimate});
    }
    return finding;
  }

  const Catalog& catalog_;
  Lineage lineage_;
  const MetricQuery& query_;
  size_t set_;
  size_t index_;
  const KernelAnalysis& kernel_;
  std::map<std::string, std::string> applied_;  // Each rule that did, with its limiter.
  bool has_cause_ = false;
};

}  // namespace

std::vector<Finding> FindCauses(const Catalog& catalog, const Analysis& analysis) {
  MetricQuery query(catalog, analysis);
  std::vector<RuleQuery> numbers;
  numbers.reserve(catalog.rules.size());
  for (const RuleDefinition& rule : catalog.rules) numbers.push_back(Ask(rule, query));
  std::vector<size_t> kernels;
  std::vector<std::span<const DispatchIndex>> sets;
  for (size_t i = 0; i < analysis.kernels.size(); ++i) {
    if (!analysis.kernels[i].is_detailed || std::isnan(analysis.kernels[i].percent)) continue;
    kernels.push_back(i);
    sets.emplace_back(analysis.kernels[i].dispatches);
  }
  query.Run(sets);

  std::vector<Finding> findings;
  for (size_t set = 0; set < sets.size(); ++set) {
    Diagnosis diagnosis(catalog, analysis, query, set, kernels[set]);
    // A user's rules stand after the built-in last resorts, and must still be tried before them.
    for (const bool last_resorts : {false, true}) {
      for (size_t i = 0; i < numbers.size(); ++i) {
        if (catalog.rules[i].is_last_resort == last_resorts)
          diagnosis.Apply(catalog.rules[i], numbers[i], findings);
      }
    }
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::program_percent);
  return findings;
}

}  // namespace ridge
