#include <set>

#include "analysis/kernels/explanation.hpp"
#include "base/json_writer.hpp"
#include "metrics/formula_names.hpp"
#include "view/page/documents.hpp"

namespace ridge {
namespace {

template <typename Range>
void WriteList(std::string_view name, const Range& values, JsonWriter& json) {
  json.Key(name).Array(values, [&](const auto& value) { json.Value(value); });
}

void WriteChoices(const Analysis& analysis, JsonWriter& json) {
  const Workload& workload = *analysis.workload;
  std::set<int32_t> gpus;
  std::set<int32_t> ranks;
  for (const Dispatch& dispatch : workload.dispatches) {
    gpus.insert(dispatch.gpu_id);
    ranks.insert(dispatch.rank);
  }
  std::set<std::string> ranges;
  for (const auto& stack : workload.range_stacks) ranges.insert(stack.begin(), stack.end());
  WriteList("gpus", gpus, json);
  WriteList("ranks", ranks, json);
  WriteList("ranges", ranges, json);
  json.Key("kernels").Objects(analysis.kernels, [&](const KernelAnalysis& kernel) {
    json.Member("id", kernel.kernel);
    json.Member("label", kernel.label);
  });
}

// Of a table with a row for each instance, the first instance stands for all.
std::vector<const Entry*> DistinctEntries(const TableLayout& table) {
  std::vector<const Entry*> entries;
  for (const Entry& entry : table.entries) {
    if (entry.instance == table.entries.front().instance) entries.push_back(&entry);
  }
  return entries;
}

void WriteTable(const TableLayout& table, Compiler& compiler, JsonWriter& json) {
  const std::vector<const Entry*> entries = DistinctEntries(table);
  const auto is_collected = [&](const Entry* entry) {
    return table.block == kOtherCountersBlock ||
           !compiler.Metric(entry->name, entry->instance).missing;
  };
  json.Member("id", table.id);
  json.Member("block", table.block);
  json.Member("title", table.title);
  json.Member("collected", std::ranges::any_of(entries, is_collected));
  json.Key("rows").Objects(entries, [&](const Entry* entry) {
    const std::string& of_instances = entry->column.empty() ? table.title : entry->column;
    json.Member("id", entry->id);
    json.Member("name", entry->name);
    json.Member("label", table.per ? of_instances : entry->label);
    if (table.per) json.Member("instance", entry->instance);
  });
}

void WriteFormulas(const std::vector<NamedFormula>& formulas, JsonWriter& json) {
  json.Objects(formulas, [&](const NamedFormula& formula) {
    json.Member("name", formula.name);
    json.Member("text", formula.text);
  });
}

// Findings and limits also name metrics that are in no table, so all that the chip has are given.
void WriteDefinitions(const Catalog& catalog, const Lineage& lineage, JsonWriter& json) {
  for (const auto& [name, metric] : catalog.metrics) {
    if (!metric.formula.For(lineage)) continue;
    json.Key(name).Object([&, &key = name, &definition = metric] {
      json.Member("label", definition.label.Or(lineage, key));
      json.Member("doc", definition.doc.Or(lineage, ""));
      json.Member("normalized", definition.normalize.Or(lineage, false));
      WriteFormulas(FormulasOf(catalog, key, lineage), json.Key("formulas"));
    });
  }
}

}  // namespace

std::string OutlineJson(const Catalog& catalog, const Analysis& analysis) {
  const Lineage lineage = catalog.LineageOf(analysis.device);
  MetricQuery query(catalog, analysis);
  JsonWriter json;
  json.Object([&] {
    WriteChoices(analysis, json);
    json.Key("blocks").Objects(analysis.layout.blocks, [&](const BlockLayout& block) {
      json.Member("id", block.id);
      json.Member("title", block.title);
    });
    json.Key("tables").Objects(analysis.layout.tables, [&](const TableLayout& table) {
      WriteTable(table, query.GetCompiler(), json);
    });
    json.Key("definitions").Object([&] { WriteDefinitions(catalog, lineage, json); });
    json.Key("divisors").Object([&] {
      for (const std::string_view name : kNormalizationNames) {
        const Formula* divisor = FindDefinition(catalog, lineage, name);
        if (divisor) json.Member(name, ToString(*divisor));
      }
    });
  });
  return json.Take();
}

}  // namespace ridge
