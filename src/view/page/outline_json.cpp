#include <map>
#include <set>

#include "analysis/kernels/explanation.hpp"
#include "metrics/formula_names.hpp"
#include "view/files/json_report.hpp"
#include "view/page/documents.hpp"
#include "view/page/shapes.hpp"

namespace ridge::page {
namespace {

using tables::Shape;

auto Distinct(int32_t Dispatch::*member) {
  return [member](const Analysis& analysis) {
    std::set<int32_t> values;
    for (const Dispatch& dispatch : analysis.workload->dispatches) values.insert(dispatch.*member);
    return values;
  };
}

std::set<std::string> RangesOf(const Analysis& analysis) {
  std::set<std::string> ranges;
  for (const auto& stack : analysis.workload->range_stacks)
    ranges.insert(stack.begin(), stack.end());
  return ranges;
}

struct TableOutline : TableLayout {
  bool is_collected = false;
};

// Of a table with a row for each instance, the first instance stands for all.
std::vector<TableOutline> TablesOf(const Analysis& analysis, const Catalog& catalog) {
  MetricQuery query(catalog, analysis);
  std::vector<TableOutline> outlines;
  for (const TableLayout& table : analysis.layout.tables) {
    TableOutline& outline = outlines.emplace_back(TableOutline{table});
    std::erase_if(outline.entries, [&](const Entry& entry) {
      return entry.instance != table.entries.front().instance;
    });
    for (Entry& entry : outline.entries) {
      if (table.per) entry.label = entry.column.empty() ? table.title : entry.column;
      outline.is_collected = outline.is_collected || table.block == kOtherCountersBlock ||
                             !query.GetCompiler().Metric(entry.name, entry.instance).missing;
    }
  }
  return outlines;
}

struct Definition {
  std::string label;
  std::string doc;
  bool is_normalized;
  std::vector<NamedFormula> formulas;
};

// Findings and limits also name metrics that are in no table, so all that the chip has are given.
std::map<std::string, Definition> DefinitionsOf(const Analysis& analysis, const Catalog& catalog) {
  const Lineage lineage = catalog.LineageOf(analysis.device);
  std::map<std::string, Definition> definitions;
  for (const auto& [name, metric] : catalog.metrics) {
    if (!metric.formula.For(lineage)) continue;
    definitions[name] = {metric.label.Or(lineage, name), metric.doc.Or(lineage, ""),
                         metric.normalize.Or(lineage, false), FormulasOf(catalog, name, lineage)};
  }
  return definitions;
}

auto DivisorsOf(const Analysis& analysis, const Catalog& catalog) {
  std::map<std::string_view, std::string> divisors;
  for (const std::string_view name : kNormalizationNames) {
    const Formula* divisor = FindDefinition(catalog, catalog.LineageOf(analysis.device), name);
    if (divisor) divisors[name] = ToString(*divisor);
  }
  return divisors;
}

}  // namespace

tables::Record OutlineShape() {
  const Shape<TableOutline> table{
      "OutlineTable",
      {TableHeadingShape(),
       {"collected", &TableOutline::is_collected, "Whether the recording has any of its metrics."},
       {"rows",
        &TableLayout::entries,
        "",
        {MetricKeyShape<Entry>(), tables::EntryShape().Only({"id", "label"})}}}};
  const Shape<Definition> definition{
      "Definition",
      {{"label", &Definition::label},
       {"doc", &Definition::doc},
       {"normalized", &Definition::is_normalized},
       {"formulas",
        &Definition::formulas,
        "",
        {{"name", &NamedFormula::name}, {"text", &NamedFormula::text}}}}};
  return Shape<Analysis>{
      "Outline",
      {{"gpus", Distinct(&Dispatch::gpu_id)},
       {"ranks", Distinct(&Dispatch::rank)},
       {"ranges", RangesOf},
       {"kernels", &Analysis::kernels, "", NamedKernelShape().Only({"id", "label"})},
       {&Analysis::layout,
        {{"blocks",
          &Layout::blocks,
          "",
          {{"id", &BlockLayout::id}, {"title", &BlockLayout::title}}}}},
       {"tables", TablesOf, "", table},
       {"definitions", DefinitionsOf, "By the metric's name.", definition},
       {"divisors", DivisorsOf, "The formula of each normalisation."}}};
}

std::string OutlineJson(const Catalog& catalog, const Analysis& analysis) {
  return JsonOf(OutlineShape(), analysis, catalog);
}

}  // namespace ridge::page
