#include "metrics/catalog_lint.hpp"

#include <set>

#include "base/error.hpp"
#include "metrics/formula_names.hpp"

namespace ridge {
namespace {

// Every lineage that a device can have.
std::vector<Lineage> AllLineages(const Catalog& catalog) {
  std::vector<Lineage> lineages{catalog.LineageOf({.vendor = Vendor::kAmd}),
                                catalog.LineageOf({.vendor = Vendor::kNvidia})};
  for (const auto& [name, arch] : catalog.archs) {
    const bool shares_an_entry = name != arch.lineage.front();
    if (!shares_an_entry) lineages.push_back(catalog.LineageOf(catalog.DeviceOfArch(name)));
  }
  return lineages;
}

// Findings in the order found, each once however many chips have it.
class Findings {
 public:
  void Add(std::string text) {
    if (seen_.insert(text).second) list_.push_back(std::move(text));
  }
  std::vector<std::string> Take() { return std::move(list_); }

 private:
  std::set<std::string> seen_;
  std::vector<std::string> list_;
};

void CheckTargets(const Catalog& catalog, Findings& findings) {
  std::set<std::string> known;
  for (const Lineage& lineage : AllLineages(catalog)) known.insert(lineage.begin(), lineage.end());
  for (const auto& [name, arch] : catalog.archs) known.insert(name);
  const auto check = [&](const std::string& target, std::string_view owner) {
    if (!known.contains(target)) findings.Add(Format("{}: unknown target '{}'", owner, target));
  };
  for (const auto& [name, metric] : catalog.metrics) {
    for (const auto& [target, formula] : metric.formula.values) check(target, name);
    for (const auto& [target, formula] : metric.peak.values) check(target, name);
  }
  for (const auto& [name, term] : catalog.terms) {
    for (const auto& [target, formula] : term.values) check(target, name);
  }
  for (const TableDefinition& table : catalog.tables) {
    const std::string owner = Format("table {}.{}", table.block, table.number);
    for (const std::string& target : table.targets) check(target, owner);
    for (const RowDefinition& row : table.rows) {
      for (const std::string& target : row.only) check(target, owner);
      for (const std::string& target : row.except) check(target, owner);
    }
  }
}

void CheckReferences(const Catalog& catalog, Findings& findings) {
  for (const TableDefinition& table : catalog.tables) {
    const std::string owner = Format("table {}.{}", table.block, table.number);
    if (!catalog.blocks.contains(table.block)) {
      findings.Add(Format("{}: there is no [[block]] with id {}", owner, table.block));
    }
    for (const RowDefinition& row : table.rows) {
      if (!catalog.metrics.contains(row.metric)) {
        findings.Add(Format("{}: there is no metric '{}'", owner, row.metric));
      }
    }
  }
  for (const LimitDefinition& limit : catalog.limits) {
    if (!catalog.metrics.contains(limit.metric)) {
      findings.Add(Format("limit {}: there is no metric '{}'", limit.name, limit.metric));
    }
  }
  for (const auto& [name, metric] : catalog.metrics) {
    if (metric.formula.values.empty()) findings.Add(Format("{}: no formula", name));
  }
}

void CheckFormulas(const Catalog& catalog, const Lineage& lineage, Findings& findings) {
  const auto check = [&](const std::string& name, const Formula* formula) {
    try {
      if (formula) NamesUsedBy(*formula, catalog, lineage, Alternatives::kAll);
    } catch (const Error& error) {
      findings.Add(Format("{}: {}", name, error.what()));
    }
  };
  for (const auto& [name, metric] : catalog.metrics) {
    check(name, metric.formula.For(lineage));
    check(name, metric.peak.For(lineage));
  }
  for (const auto& [name, term] : catalog.terms) check(name, term.For(lineage));
}

void CheckDescription(const std::string& name, const MetricDefinition& metric,
                      const Lineage& lineage, const FormulaNames& used, Findings& findings) {
  const std::string unit = metric.unit.Or(lineage, "");
  const std::string doc = metric.doc.Or(lineage, "");
  if (metric.label.Or(lineage, "").empty()) findings.Add(Format("{}: no label", name));
  if (unit.empty()) findings.Add(Format("{}: no unit", name));
  if (!doc.ends_with('.') || doc.find('\n') != std::string::npos) {
    findings.Add(Format("{}: its doc is not a one-line sentence", name));
  }
  const bool is_rate = unit.ends_with("/s");
  if (is_rate && !used.counters.empty() && !used.fields.contains("duration_ns")) {
    findings.Add(Format("{}: the unit {} is a rate, but the formula has no duration", name, unit));
  }
  if (metric.normalize.Or(lineage, false) && (is_rate || unit == "percent")) {
    findings.Add(Format("{}: only counts can be normalised, not {}", name, unit));
  }
}

}  // namespace

std::vector<std::string> FindCatalogFaults(const Catalog& catalog) {
  Findings findings;
  CheckTargets(catalog, findings);
  CheckReferences(catalog, findings);
  for (const Lineage& lineage : AllLineages(catalog)) CheckFormulas(catalog, lineage, findings);
  return findings.Take();
}

std::vector<std::string> FindCatalogBlemishes(const Catalog& catalog) {
  Findings findings;
  std::set<std::string> used(kNormalizationNames.begin(), kNormalizationNames.end());
  for (const TableDefinition& table : catalog.tables) {
    for (const RowDefinition& row : table.rows) used.insert(row.metric);
  }
  for (const LimitDefinition& limit : catalog.limits) used.insert(limit.metric);

  for (const Lineage& lineage : AllLineages(catalog)) {
    for (const auto& [name, metric] : catalog.metrics) {
      for (const Formula* formula : {metric.formula.For(lineage), metric.peak.For(lineage)}) {
        if (!formula) continue;
        const FormulaNames names = NamesUsedBy(*formula, catalog, lineage, Alternatives::kAll);
        used.insert(names.definitions.begin(), names.definitions.end());
        if (formula == metric.formula.For(lineage)) {
          CheckDescription(name, metric, lineage, names, findings);
        }
      }
    }
  }
  for (const auto& [name, metric] : catalog.metrics) {
    if (!used.contains(name)) findings.Add(Format("{}: no table or formula uses it", name));
  }
  for (const auto& [name, term] : catalog.terms) {
    if (!used.contains(name)) findings.Add(Format("{}: no formula uses it", name));
  }
  return findings.Take();
}

}  // namespace ridge
