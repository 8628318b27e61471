#include "metrics/layout.hpp"

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

// What rocprof-compute's `-b` took before it had ids, as the blocks that show those counters.
constexpr std::array<std::pair<std::string_view, std::string_view>, 12> kHardwareBlocks{
    {{"sq", "10"},
     {"sq", "11"},
     {"sq", "12"},
     {"sqc", "13"},
     {"sqc", "14"},
     {"ta", "15"},
     {"td", "15"},
     {"tcp", "16"},
     {"tcc", "17"},
     {"tcc", "18"},
     {"cpf", "5"},
     {"sq", "7"}}};

// Whether `name` is `prefix` or lies below it: "17.2.0" below "17", "l2.hit_rate" below "l2".
bool IsBelow(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && (name.size() == prefix.size() || name[prefix.size()] == '.');
}

// The `-b` tokens, with every name for a block turned into its id.
class Choice {
 public:
  Choice(const Catalog& catalog, const std::vector<std::string>& tokens) : all_(tokens.empty()) {
    for (const std::string& typed : tokens) {
      const std::string token = ToLower(Trim(typed));
      const size_t before = prefixes_.size();
      for (const auto& [id, block] : catalog.blocks) {
        if (EqualsIgnoringCase(block.alias, token)) prefixes_.push_back(std::to_string(id));
      }
      for (const auto& [hardware, id] : kHardwareBlocks) {
        if (hardware == token) prefixes_.emplace_back(id);
      }
      if (prefixes_.size() == before) prefixes_.emplace_back(Trim(typed));
    }
  }

  [[nodiscard]] bool Takes(std::string_view id_or_name) const {
    return all_ || std::ranges::any_of(prefixes_, [&](const std::string& prefix) {
             return IsBelow(id_or_name, prefix);
           });
  }

  // Whether any row could be taken, which is far cheaper to tell than to make the rows.
  [[nodiscard]] bool MayTake(const TableDefinition& table) const {
    return Touches(table.block) || std::ranges::any_of(table.rows, [&](const RowDefinition& row) {
             return Takes(row.metric);
           });
  }

  // For blocks that have no rows in the catalog, any id inside them chooses the whole.
  [[nodiscard]] bool Touches(int block) const {
    return all_ || std::ranges::any_of(prefixes_, [&](const std::string& prefix) {
             return IsBelow(prefix, std::to_string(block));
           });
  }

 private:
  bool all_;
  std::vector<std::string> prefixes_;
};

// For each id, the most specific definition that applies to the chip.
auto TablesFor(const Catalog& catalog, const Lineage& lineage) {
  std::map<std::pair<int, int>, const TableDefinition*> best;
  for (const TableDefinition& table : catalog.tables) {
    const std::optional<size_t> specificity = Specificity(table.targets, lineage);
    if (!specificity) continue;
    const TableDefinition*& chosen = best[{table.block, table.number}];
    if (!chosen || specificity <= Specificity(chosen->targets, lineage)) chosen = &table;
  }
  return best;
}

std::vector<Entry> RowsFor(const TableDefinition& table, const Catalog& catalog,
                           const Lineage& lineage, Normalization normalization) {
  std::vector<Entry> rows;
  for (const RowDefinition& row : table.rows) {
    if (!Specificity(row.only, lineage) || Specificity(row.except, lineage)) continue;
    const MetricDefinition& metric = catalog.metrics.at(row.metric);
    rows.push_back({.id = Format("{}.{}.{}", table.block, table.number, rows.size()),
                    .name = row.metric,
                    .label = row.label.Or(lineage, metric.label.Or(lineage, row.metric)),
                    .unit = UnitOf(metric, lineage, normalization),
                    .doc = metric.doc.Or(lineage, ""),
                    .chart = row.chart.Or(lineage, "")});
  }
  return rows;
}

std::vector<Entry> RowPerInstance(const TableLayout& table, const std::vector<Entry>& columns,
                                  int count) {
  std::vector<Entry> entries;
  for (int instance = 0; instance < count; ++instance) {
    for (const Entry& column : columns) {
      Entry& entry = entries.emplace_back(column);
      entry.id = Format("{}.{}", table.id, instance);
      entry.label = Format("{}, {} {}", table.title, NamesOf(*table.per).noun, instance);
      entry.instance = instance;
      entry.dimension = *table.per;
      if (columns.size() > 1) entry.column = column.label;
    }
  }
  return entries;
}

}  // namespace

bool Layout::HasBlock(int id) const {
  return std::ranges::find(blocks, id, &BlockLayout::id) != blocks.end();
}

std::string UnitOf(const MetricDefinition& metric, const Lineage& lineage,
                   Normalization normalization) {
  std::string unit = metric.unit.Or(lineage, "");
  if (!metric.normalize.Or(lineage, false)) return unit;
  const std::string_view divisor = Name(normalization).substr(std::string_view("per_").size());
  return std::string(Trim(Format("{} per {}", unit, divisor)));
}

Layout MakeLayout(const Catalog& catalog, const Lineage& lineage, const LayoutOptions& options) {
  const Choice choice(catalog, options.tokens);
  Layout layout;
  for (const auto& [id, definition] : TablesFor(catalog, lineage)) {
    if (!choice.MayTake(*definition)) continue;
    TableLayout table{.id = Format("{}.{}", definition->block, definition->number),
                      .block = definition->block,
                      .title = definition->title.Or(lineage, ""),
                      .statistics = definition->statistics,
                      .per = definition->per};
    table.entries = RowsFor(*definition, catalog, lineage, options.normalization);
    if (table.per)
      table.entries = RowPerInstance(table, table.entries, options.instances.Of(*table.per));
    const size_t dropped = std::erase_if(table.entries, [&](const Entry& entry) {
      return !choice.Takes(entry.id) && !choice.Takes(entry.name);
    });
    table.is_memory_chart = definition->is_memory_chart && dropped == 0;
    if (!table.entries.empty()) layout.tables.push_back(std::move(table));
  }

  for (const auto& [id, block] : catalog.blocks) {
    const bool is_made_by_code = id == kTopStatsBlock || id == kSystemInfoBlock ||
                                 id == kPcSamplingBlock || id == kOtherCountersBlock ||
                                 id == kFindingsBlock;
    const bool has_table =
        std::ranges::find(layout.tables, id, &TableLayout::block) != layout.tables.end();
    if (has_table || (is_made_by_code && block.title.For(lineage) && choice.Touches(id))) {
      layout.blocks.push_back({id, block.alias, block.title.Or(lineage, "")});
    }
  }
  return layout;
}

void CheckBlockTokens(const Catalog& catalog, const std::vector<Lineage>& lineages,
                      const std::vector<std::string>& tokens) {
  for (const std::string& token : tokens) {
    // Only an id with a row number can depend on how many instances there are.
    const InstanceCounts instances =
        Split(token, '.').size() == 3 ? kMostInstances : InstanceCounts();
    const bool selects = std::ranges::any_of(lineages, [&](const Lineage& lineage) {
      return !MakeLayout(catalog, lineage, {.tokens = {token}, .instances = instances})
                  .blocks.empty();
    });
    if (!selects) {
      const std::string& arch = lineages.front().front();
      throw UsageError(
          "no block, table or metric of {} is called '{}'; see ridge --list-metrics {}",
          arch.empty() ? "this GPU" : arch, token, arch.empty() ? "ARCH" : arch);
    }
  }
}

}  // namespace ridge
