#include "metrics/catalog_lint.hpp"

#include <set>

#include "base/error.hpp"
#include "metrics/formula_names.hpp"

namespace ridge {
namespace {

// Every lineage that a device can have.
std::vector<Lineage> AllLineages(const Catalog& catalog) {
  std::vector<Lineage> lineages{catalog.LineageOf({}), catalog.LineageOf({.maker = Maker::kAmd}),
                                catalog.LineageOf({.maker = Maker::kNvidia})};
  for (const auto& [name, arch] : catalog.archs) {
    const bool shares_an_entry = name != arch.lineage.front();
    if (!shares_an_entry) lineages.push_back(catalog.LineageOf(catalog.DeviceOfArch(name)));
  }
  return lineages;
}

// Complaints in the order found, each once however many chips have it.
struct Complaints {
  std::vector<std::string> list;
  std::set<std::string> seen;

  template <typename... Args>
  void Add(fmt::format_string<Args...> pattern, Args&&... arguments) {
    const std::string text = Format(pattern, std::forward<Args>(arguments)...);
    if (seen.insert(text).second) list.push_back(text);
  }
};

Targets TargetsIn(const Targets& targets) { return targets; }

template <typename T>
Targets TargetsIn(const PerTarget<T>& field) {
  Targets targets;
  for (const auto& [target, value] : field.values) targets.push_back(target);
  return targets;
}

void CheckTargets(const Catalog& catalog, Complaints& complaints) {
  std::set<std::string> known;
  for (const Lineage& lineage : AllLineages(catalog)) known.insert(lineage.begin(), lineage.end());
  for (const auto& [name, arch] : catalog.archs) known.insert(name);
  const auto check = [&](std::string_view owner, const auto&... fields) {
    for (const Targets& targets : {TargetsIn(fields)...}) {
      for (const std::string& target : targets) {
        if (!known.contains(target)) complaints.Add("{}: unknown target '{}'", owner, target);
      }
    }
  };
  for (const auto& [name, metric] : catalog.metrics) {
    check(name, metric.label, metric.unit, metric.doc, metric.formula, metric.peak,
          metric.normalize, metric.same_pass);
  }
  for (const auto& [name, term] : catalog.terms) check(name, term);
  for (const auto& [id, block] : catalog.blocks) check(Format("block {}", id), block.title);
  for (const TableDefinition& table : catalog.tables) {
    const std::string owner = Format("table {}.{}", table.block, table.number);
    check(owner, table.title, table.targets);
    for (const RowDefinition& row : table.rows)
      check(owner, row.label, row.chart, row.only, row.except);
  }
  for (const LimitDefinition& limit : catalog.limits) check("limit " + limit.name, limit.targets);
  for (const RuleDefinition& rule : catalog.rules)
    check(rule.name, rule.problem, rule.advice, rule.assumption);
  for (const IndicatorDefinition& each : catalog.indicators) check("indicator", each.noun);
  for (const TimelineRuleDefinition& rule : catalog.timeline_rules)
    check(rule.name, rule.problem, rule.culprit, rule.evidence, rule.advice);
  for (const SlotsDefinition& slots : catalog.slots) check("slots", slots.targets);
  for (const auto& [term, word] : catalog.words) check(term, word);
}

void CheckChips(const Catalog& catalog, Complaints& complaints) {
  const auto check = [&](std::string_view owner, const ByName<double>& facts) {
    for (const auto& [name, value] : facts) {
      if (!catalog.facts.contains(name)) complaints.Add("{}: [facts] has no '{}'", owner, name);
    }
  };
  for (const auto& [name, arch] : catalog.archs) check(name, arch.facts);
  for (const SlotsDefinition& slots : catalog.slots) {
    for (const auto& [block, count] : slots.blocks) {
      if (count < 1) complaints.Add("slots: {} needs at least one", block);
    }
  }
  for (const ModelDefinition& model : catalog.models) {
    check(model.name, model.facts);
    if (!catalog.archs.contains(model.arch))
      complaints.Add("{}: there is no [arch.{}]", model.name, model.arch);
  }
}

// Every mention of a metric outside formulas, with who makes it.
std::vector<std::pair<std::string, std::string>> MetricMentions(const Catalog& catalog) {
  std::vector<std::pair<std::string, std::string>> mentions;
  for (const TableDefinition& table : catalog.tables) {
    for (const RowDefinition& row : table.rows) {
      mentions.emplace_back(Format("table {}.{}", table.block, table.number), row.metric);
    }
  }
  for (const LimitDefinition& limit : catalog.limits) {
    mentions.emplace_back("limit " + limit.name, limit.metric);
  }
  for (const RoofDefinition& roof : catalog.roofs) {
    mentions.insert(mentions.end(),
                    {{"roof " + roof.name, roof.amount}, {"roof " + roof.name, roof.rate}});
  }
  for (const RuleDefinition& rule : catalog.rules) {
    for (const std::string& metric : rule.evidence) mentions.emplace_back(rule.name, metric);
  }
  for (const IndicatorDefinition& indicator : catalog.indicators) {
    mentions.emplace_back("indicator", indicator.metric);
    if (!indicator.if_zero_beside.empty())
      mentions.emplace_back("indicator", indicator.if_zero_beside);
  }
  return mentions;
}

// This chip's formulas, each with the name of what it belongs to.
std::vector<std::pair<std::string, const Formula*>> FormulasOn(const Catalog& catalog,
                                                               const Lineage& lineage) {
  std::vector<std::pair<std::string, const Formula*>> formulas;
  for (const auto& [name, metric] : catalog.metrics) {
    formulas.emplace_back(name, metric.formula.For(lineage));
    formulas.emplace_back(name, metric.peak.For(lineage));
  }
  for (const auto& [name, term] : catalog.terms) formulas.emplace_back(name, term.For(lineage));
  for (const RuleDefinition& rule : catalog.rules) {
    for (const Formula& condition : rule.conditions) formulas.emplace_back(rule.name, &condition);
    if (rule.remaining) formulas.emplace_back(rule.name, &*rule.remaining);
  }
  std::erase_if(formulas, [](const auto& entry) { return entry.second == nullptr; });
  return formulas;
}

void CheckRules(const Catalog& catalog, Complaints& complaints) {
  std::set<std::string> earlier;
  for (const RuleDefinition& rule : catalog.rules) {
    for (const auto* names : {&rule.under, &rule.unless}) {
      for (const std::string& name : *names) {
        if (!earlier.contains(name)) complaints.Add("{}: no earlier rule is '{}'", rule.name, name);
      }
    }
    // So a misspelt name in an override does not pass for a new rule.
    if (rule.problem.values.empty()) complaints.Add("{}: a new rule needs 'problem'", rule.name);
    if (!rule.under.empty() && !rule.remaining)
      complaints.Add("{}: a cause needs 'remaining'", rule.name);
    earlier.insert(rule.name);
  }
  for (const TimelineRuleDefinition& rule : catalog.timeline_rules) {
    if (rule.share.empty() || rule.problem.values.empty() || !(rule.at_least > 0))
      complaints.Add("{}: a new timeline rule needs 'share', 'problem' and 'at_least'", rule.name);
  }
}

void CheckReferences(const Catalog& catalog, Complaints& complaints) {
  for (const TableDefinition& table : catalog.tables) {
    if (catalog.blocks.contains(table.block)) continue;
    complaints.Add("table {0}.{1}: there is no [[block]] with id {0}", table.block, table.number);
  }
  for (const auto& [owner, metric] : MetricMentions(catalog)) {
    if (!catalog.metrics.contains(metric))
      complaints.Add("{}: there is no metric '{}'", owner, metric);
  }
  for (const auto& [name, metric] : catalog.metrics) {
    if (metric.formula.values.empty()) complaints.Add("{}: no formula", name);
  }
}

void CheckFormulas(const Catalog& catalog, const Lineage& lineage, Complaints& complaints) {
  for (const auto& [name, formula] : FormulasOn(catalog, lineage)) {
    try {
      NamesUsedBy(*formula, catalog, lineage, Alternatives::kAll);
    } catch (const Error& error) {
      complaints.Add("{}: {}", name, error.what());
    }
  }
}

void CheckDescription(const std::string& name, const MetricDefinition& metric,
                      const Lineage& lineage, const FormulaNames& used, Complaints& complaints) {
  const std::string unit = metric.unit.Or(lineage, "");
  const std::string doc = metric.doc.Or(lineage, "");
  if (metric.label.Or(lineage, "").empty()) complaints.Add("{}: no label", name);
  if (unit.empty()) complaints.Add("{}: no unit", name);
  if (!doc.ends_with('.') || doc.find('\n') != std::string::npos) {
    complaints.Add("{}: its doc is not a one-line sentence", name);
  }
  const bool is_rate = unit.ends_with("/s");
  if (is_rate && !used.counters.empty() && !used.fields.contains("duration_ns")) {
    complaints.Add("{}: the unit {} is a rate, but the formula has no duration", name, unit);
  }
  if (metric.normalize.Or(lineage, false) && (is_rate || unit == "percent")) {
    complaints.Add("{}: only counts can be normalised, not {}", name, unit);
  }
}

}  // namespace

std::vector<std::string> FindCatalogFaults(const Catalog& catalog) {
  Complaints complaints;
  CheckTargets(catalog, complaints);
  CheckChips(catalog, complaints);
  CheckReferences(catalog, complaints);
  CheckRules(catalog, complaints);
  for (const Lineage& lineage : AllLineages(catalog)) CheckFormulas(catalog, lineage, complaints);
  return complaints.list;
}

std::vector<std::string> FindCatalogBlemishes(const Catalog& catalog) {
  Complaints complaints;
  std::set<std::string> used(kNormalizationNames.begin(), kNormalizationNames.end());
  for (const auto& [owner, metric] : MetricMentions(catalog)) used.insert(metric);

  for (const Lineage& lineage : AllLineages(catalog)) {
    for (const auto& [name, formula] : FormulasOn(catalog, lineage)) {
      const FormulaNames names = NamesUsedBy(*formula, catalog, lineage, Alternatives::kAll);
      used.insert(names.definitions.begin(), names.definitions.end());
      const auto metric = catalog.metrics.find(name);
      if (metric != catalog.metrics.end() && formula == metric->second.formula.For(lineage)) {
        CheckDescription(name, metric->second, lineage, names, complaints);
      }
    }
  }
  for (const auto& [name, metric] : catalog.metrics) {
    if (!used.contains(name)) complaints.Add("{}: no table or formula uses it", name);
  }
  for (const auto& [name, term] : catalog.terms) {
    if (!used.contains(name)) complaints.Add("{}: no formula uses it", name);
  }
  return complaints.list;
}

}  // namespace ridge
