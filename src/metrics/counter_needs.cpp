#include "metrics/counter_needs.hpp"

#include <set>
#include <utility>

#include "metrics/formula_names.hpp"
#include "metrics/layout.hpp"
#include "select/timer_columns.hpp"

namespace ridge {
namespace {

class NeedList {
 public:
  NeedList(const Catalog& catalog, const Device& device, Alternatives alternatives)
      : catalog_(catalog), lineage_(catalog.LineageOf(device)), alternatives_(alternatives) {}

  std::vector<CounterNeed> For(const std::vector<std::string>& tokens) {
    AddLimits();
    Add(std::string(kCyclesMetric), false);
    // A token may name any one instance, while all of them have the same counters.
    const bool names_a_row = std::ranges::any_of(
        tokens, [](const std::string& token) { return std::ranges::count(token, '.') == 2; });
    const LayoutOptions options{.tokens = tokens,
                                .instances = names_a_row ? kMostInstances : InstanceCounts()};
    const Layout layout = MakeLayout(catalog_, lineage_, options);
    if (layout.HasBlock(kFindingsBlock)) AddForFindings();
    for (const TableLayout& table : layout.tables) {
      for (const Entry& entry : table.entries) Add(entry.name, false);
    }
    if (has_counts_) {
      for (const std::string_view term : kNormalizationNames) Add(std::string(term), false);
    }
    return std::move(needs_);
  }

  std::vector<CounterNeed> ForFocus() {
    AddLimits();
    std::set<std::string> given;
    for (const CounterNeed& need : std::exchange(needs_, {}))
      given.insert(need.counters.begin(), need.counters.end());
    const auto first = std::ranges::find_if(catalog_.timer_passes, [&](const auto& pass) {
      return Specificity(pass.targets, lineage_).has_value();
    });
    if (first == catalog_.timer_passes.end()) return {};
    for (const std::vector<std::string>& names : first->counters) given.insert(names.front());

    for (const RoofDefinition& roof : catalog_.roofs) Add(roof.amount, false);
    for (const RuleDefinition& rule : catalog_.rules) AddRule(rule);
    for (CounterNeed& need : needs_)
      std::erase_if(need.counters, [&](const std::string& name) { return given.contains(name); });
    seen_.clear();
    for (const FocusDefinition& focus : catalog_.focus) {
      if (!Specificity(focus.targets, lineage_)) continue;
      for (const std::string& metric : focus.metrics) Add(metric, false);
    }
    return std::move(needs_);
  }

 private:
  void AddLimits() {
    for (const LimitDefinition& limit : catalog_.limits) {
      if (Specificity(limit.targets, lineage_)) Add(limit.metric, true);
    }
  }

  // Returns whether this chip can apply it.
  bool AddRule(const RuleDefinition& rule) {
    CounterNeed need{.metric = rule.name};
    const auto add = [&](const Formula& formula) { return AddCounters(&formula, need); };
    if (!std::ranges::all_of(rule.conditions, add)) return false;
    if (rule.remaining) add(*rule.remaining);
    if (!need.counters.empty()) needs_.push_back(std::move(need));
    return true;
  }

  void AddForFindings() {
    for (const RuleDefinition& rule : catalog_.rules) {
      if (!AddRule(rule)) continue;
      for (const std::string& metric : rule.evidence) Add(metric, false);
    }
    for (const IndicatorDefinition& indicator : catalog_.indicators) Add(indicator.metric, false);
  }

  void Add(const std::string& name, bool for_summary) {
    if (!seen_.insert(name).second) return;
    CounterNeed need{.metric = name, .for_summary = for_summary};
    if (!AddCounters(FindDefinition(catalog_, lineage_, name), need)) return;
    if (const auto metric = catalog_.metrics.find(name); metric != catalog_.metrics.end()) {
      AddCounters(metric->second.peak.For(lineage_), need);
      need.same_pass = metric->second.same_pass.Or(lineage_, false);
      has_counts_ = has_counts_ || metric->second.normalize.Or(lineage_, false);
    }
    if (!need.counters.empty()) needs_.push_back(std::move(need));
  }

  // Returns whether this chip has the formula.
  bool AddCounters(const Formula* formula, CounterNeed& need) const {
    if (!formula) return false;
    const FormulaNames names = NamesUsedBy(*formula, catalog_, lineage_, alternatives_);
    // The totals of ncu's Source page can be read from its files, but not collected.
    const bool is_collectable =
        names.is_on_this_chip && std::ranges::none_of(names.counters, [](const std::string& name) {
          return name.starts_with("source__");
        });
    if (!is_collectable && alternatives_ != Alternatives::kAll) return false;
    for (const std::string& counter : names.counters) {
      if (std::ranges::count(need.counters, counter) == 0) need.counters.push_back(counter);
    }
    return true;
  }

  const Catalog& catalog_;
  Lineage lineage_;
  Alternatives alternatives_;
  std::set<std::string> seen_;
  std::vector<CounterNeed> needs_;
  bool has_counts_ = false;
};

}  // namespace

std::vector<CounterNeed> CounterNeeds(const Catalog& catalog, const Device& device,
                                      const std::vector<std::string>& block_tokens) {
  CheckBlockTokens(catalog, {catalog.LineageOf(device)}, block_tokens);
  return NeedList(catalog, device, Alternatives::kFirstOnThisChip).For(block_tokens);
}

std::vector<CounterNeed> FocusNeeds(const Catalog& catalog, const Device& device) {
  return NeedList(catalog, device, Alternatives::kFirstOnThisChip).ForFocus();
}

std::function<bool(std::string_view)> UsableCounters(const Catalog& catalog, const Device& device,
                                                     const std::vector<std::string>& block_tokens) {
  std::set<std::string, std::less<>> usable;
  for (const CounterNeed& need : NeedList(catalog, device, Alternatives::kAll).For(block_tokens)) {
    usable.insert(need.counters.begin(), need.counters.end());
  }
  return [usable = std::move(usable)](std::string_view counter) {
    if (IsQualifierColumn(counter)) return true;
    counter = CounterOf(counter);
    const std::optional<CounterInstance> instance = ParseInstance(counter);
    if (!instance) return usable.contains(counter);
    return usable.contains(InstanceName({instance->counter, instance->dimension}));
  };
}

}  // namespace ridge
