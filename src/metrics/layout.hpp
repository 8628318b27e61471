#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/catalog.hpp"

// The catalog's blocks, tables and rows as one chip has them, with their ids.
namespace ridge {

inline constexpr int kTopStatsBlock = 0;
inline constexpr int kSystemInfoBlock = 1;
inline constexpr int kSpeedOfLightBlock = 2;
inline constexpr int kRooflineBlock = 4;
inline constexpr int kPcSamplingBlock = 21;
inline constexpr int kOtherCountersBlock = 90;
inline constexpr int kFindingsBlock = 91;

// The rows of tables that have one for each instance.
struct InstanceCounts {
  int channels = 1;
  int engines = 1;
  int compute_units = 1;

  [[nodiscard]] int Of(Dimension dimension) const {
    return std::array{channels, engines, compute_units}[size_t(dimension)];
  }
};

// More than any chip has.
inline constexpr InstanceCounts kMostInstances{256, 64, 512};

// One metric in one table; per-instance tables have one for each instance and column.
struct Entry {
  std::string id;  // "17.2.0".
  std::string name;
  std::string label;
  std::string unit;
  std::string doc;
  std::string chart;   // Its place and text in the memory chart: "l1>l2: read".
  std::string column;  // The heading, in a per-instance table with several.
  int instance = Formula::kAllInstances;
  Dimension dimension = Dimension::kChannel;
};

struct TableLayout {
  std::string id;  // "17.2".
  int block = 0;
  std::string title;
  std::vector<Statistic> statistics;
  std::optional<Dimension> per;
  bool is_memory_chart = false;
  std::vector<Entry> entries;
};

struct BlockLayout {
  int id = 0;
  std::string alias;
  std::string title;
};

struct Layout {
  std::vector<BlockLayout> blocks;
  std::vector<TableLayout> tables;

  [[nodiscard]] bool HasBlock(int id) const;
};

struct LayoutOptions {
  // What `-b` takes: ids, block aliases, metric names or their prefixes. Empty means everything.
  std::vector<std::string> tokens;
  Normalization normalization = Normalization::kPerKernel;
  InstanceCounts instances;
};

Layout MakeLayout(const Catalog& catalog, const Lineage& lineage, const LayoutOptions& options);

// Throws UsageError for a token that selects nothing on any of the chips.
void CheckBlockTokens(const Catalog& catalog, const std::vector<Lineage>& lineages,
                      const std::vector<std::string>& tokens);

// The metric's unit, which for a count includes the normalisation: "requests per wave".
std::string UnitOf(const MetricDefinition& metric, const Lineage& lineage,
                   Normalization normalization);

}  // namespace ridge
