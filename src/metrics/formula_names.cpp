#include "metrics/formula_names.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

constexpr size_t kMaxDefinitionDepth = 32;

bool Contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

class NameCollector {
 public:
  NameCollector(const Catalog& catalog, const Lineage& lineage, Alternatives alternatives)
      : catalog_(catalog), lineage_(lineage), alternatives_(alternatives) {}

  void Visit(const Formula& formula, FormulaNames& names) {
    if (formula.kind == Formula::Kind::kName) return VisitName(formula.name, names);
    if (formula.kind == Formula::Kind::kCounter) {
      std::string counter = formula.instance == Formula::kAllInstances
                                ? formula.name
                                : InstanceName({formula.name, formula.dimension});
      if (!Contains(names.counters, counter)) names.counters.push_back(std::move(counter));
    } else if (formula.name == "either" && alternatives_ == Alternatives::kFirstOnThisChip) {
      VisitFirstOnThisChip(formula.operands, names);
    } else {
      for (const Formula& operand : formula.operands) Visit(operand, names);
    }
  }

 private:
  void VisitFirstOnThisChip(const std::vector<Formula>& alternatives, FormulaNames& names) {
    for (const Formula& alternative : alternatives) {
      FormulaNames trial;
      Visit(alternative, trial);
      if (trial.is_on_this_chip) return Visit(alternative, names);
    }
    names.is_on_this_chip = false;
  }

  void VisitName(const std::string& name, FormulaNames& names) {
    if (IsDefinition(catalog_, name)) {
      VisitDefinition(name, names);
    } else if (std::ranges::find(kDispatchFields, name) != kDispatchFields.end()) {
      names.fields.insert(name);
    } else if (catalog_.facts.contains(name)) {
      names.facts.insert(name);
    } else if (name == kNone) {
      names.is_on_this_chip = false;
    } else {
      throw Error("'{}' is no term, metric, device fact or dispatch field", name);
    }
  }

  void VisitDefinition(const std::string& name, FormulaNames& names) {
    if (Contains(path_, name)) throw Error("cycle {} -> {}", Join(path_, " -> "), name);
    if (path_.size() == kMaxDefinitionDepth) {
      throw Error("definitions are nested more than {} deep", kMaxDefinitionDepth);
    }
    if (Contains(names.definitions, name)) return;
    names.definitions.push_back(name);
    if (const Formula* definition = FindDefinition(catalog_, lineage_, name)) {
      path_.push_back(name);
      Visit(*definition, names);
      path_.pop_back();
    } else {
      names.is_on_this_chip = false;
    }
  }

  const Catalog& catalog_;
  const Lineage& lineage_;
  Alternatives alternatives_;
  std::vector<std::string> path_;
};

}  // namespace

bool IsDefinition(const Catalog& catalog, std::string_view name) {
  return catalog.terms.contains(name) || catalog.metrics.contains(name);
}

const Formula* FindDefinition(const Catalog& catalog, const Lineage& lineage,
                              std::string_view name) {
  if (const auto term = catalog.terms.find(name); term != catalog.terms.end()) {
    return term->second.For(lineage);
  }
  const auto metric = catalog.metrics.find(name);
  return metric == catalog.metrics.end() ? nullptr : metric->second.formula.For(lineage);
}

FormulaNames NamesUsedBy(const Formula& formula, const Catalog& catalog, const Lineage& lineage,
                         Alternatives alternatives) {
  FormulaNames names;
  NameCollector(catalog, lineage, alternatives).Visit(formula, names);
  return names;
}

}  // namespace ridge
