#include "view/text/catalog_text.hpp"

#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "metrics/layout.hpp"
#include "view/text/format/table_text.hpp"

namespace ridge {
namespace {

Row MetricRow(const TableLayout& table, const Entry& entry) {
  if (!table.per) {
    return {TextCell(entry.id), TextCell(entry.label), TextCell(entry.name), TextCell(entry.unit)};
  }
  return {TextCell(table.id + ".N"),
          TextCell(Format("{}, {} N", entry.column.empty() ? table.title : entry.column,
                          NamesOf(*table.per).noun)),
          TextCell(entry.name), TextCell(entry.unit)};
}

// The metrics of one vendor's block, each once, in order of first appearance over its chips.
std::vector<std::string> MetricsOfBlock(const Catalog& catalog, std::string_view vendor, int block,
                                        std::set<std::string>& listed) {
  std::vector<std::string> names;
  for (const auto& [arch, definition] : catalog.archs) {
    if (definition.vendor != vendor) continue;
    const Lineage lineage = catalog.LineageOf(catalog.DeviceOfArch(arch));
    for (const TableLayout& table :
         MakeLayout(catalog, lineage, {{std::to_string(block)}}).tables) {
      for (const Entry& entry : table.entries) {
        const bool has_formula = catalog.metrics.at(entry.name).formula.For(lineage) != nullptr;
        if (has_formula && listed.insert(entry.name).second) names.push_back(entry.name);
      }
    }
  }
  return names;
}

// The targets of `vendor`, general ones first.
Lineage TargetsOf(const Catalog& catalog, std::string_view vendor) {
  Lineage targets{std::string(vendor), std::string(kAllTargets)};
  for (const auto& [name, arch] : catalog.archs) {
    if (arch.vendor == vendor)
      targets.insert(targets.end(), arch.lineage.rbegin(), arch.lineage.rend());
  }
  return targets;
}

std::string FormulasMarkdown(const PerTarget<Formula>& formulas, const Lineage& targets) {
  std::vector<std::string> lines;
  for (const auto& [target, formula] : formulas.values) {
    if (std::ranges::count(targets, target) == 0) continue;
    const bool is_general = target == targets[0] || target == targets[1];
    lines.push_back(Format("{}`{}`", is_general ? "" : target + ": ", ToString(formula)));
  }
  return Join(lines, "<br>");
}

std::string VendorMarkdown(const Catalog& catalog, std::string_view vendor) {
  const Lineage targets = TargetsOf(catalog, vendor);
  std::string text = Format("\n## {}\n", ToUpper(vendor));
  std::set<std::string> listed;
  for (const auto& [id, block] : catalog.blocks) {
    const std::vector<std::string> names = MetricsOfBlock(catalog, vendor, id, listed);
    if (names.empty()) continue;
    text +=
        Format("\n### {}. {} (`-b {}`)\n\n| Name | Unit | Meaning | Formula |\n|---|---|---|---|\n",
               id, block.title.Or(targets, ""), block.alias);
    for (const std::string& name : names) {
      const MetricDefinition& metric = catalog.metrics.at(name);
      text += Format("| `{}` | {} | {} | {} |\n", name,
                     UnitOf(metric, targets, Normalization::kPerKernel), metric.doc.Or(targets, ""),
                     FormulasMarkdown(metric.formula, targets));
    }
  }
  text += "\n### Terms\n\n| Name | Formula |\n|---|---|\n";
  for (const auto& [name, term] : catalog.terms) {
    const std::string formulas = FormulasMarkdown(term, targets);
    if (!formulas.empty()) text += Format("| `{}` | {} |\n", name, formulas);
  }
  return text;
}

}  // namespace

std::string MetricListText(const Catalog& catalog, const Device& device, bool with_descriptions) {
  const Layout layout = MakeLayout(catalog, catalog.LineageOf(device), {});
  Table list{.headings = {"Id", "Label", "Name", "Unit"}};
  if (with_descriptions) list.headings.emplace_back("Description");
  for (const BlockLayout& block : layout.blocks) {
    list.rows.push_back(
        {TextCell(std::to_string(block.id)), TextCell(block.title), TextCell(block.alias)});
    for (const TableLayout& table : layout.tables) {
      if (table.block != block.id) continue;
      list.rows.push_back({TextCell(table.id), TextCell(table.title)});
      for (const Entry& entry : table.entries) {
        list.rows.push_back(MetricRow(table, entry));
        if (with_descriptions) list.rows.back().push_back(TextCell(entry.doc));
      }
    }
  }
  return TableText(list, {});
}

std::string BlockListText(const Catalog& catalog, const Device& device) {
  Table list{.headings = {"Id", "Alias", "Block"}};
  for (const BlockLayout& block : MakeLayout(catalog, catalog.LineageOf(device), {}).blocks) {
    list.rows.push_back({IntegerCell(block.id), TextCell(block.alias), TextCell(block.title)});
  }
  return TableText(list, {});
}

std::string MetricReferenceMarkdown(const Catalog& catalog) {
  return "# Metric reference\n\n"
         "Generated from `catalog/` by `ridge --list-metrics all > docs/metrics.md`. A metric is\n"
         "listed under the first block that shows it. `ridge --list-metrics ARCH` gives one "
         "chip's\n"
         "ids, and [catalog.md](catalog.md) explains formulas and targets.\n" +
         VendorMarkdown(catalog, "amd") + VendorMarkdown(catalog, "nvidia") +
         VendorMarkdown(catalog, "vulkan");
}

}  // namespace ridge
