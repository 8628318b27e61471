#include "view/text/charts/memory_chart.hpp"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/analysis_helpers.hpp"

namespace ridge {
namespace {

// Synthetic. The last two entries have no place in the chart, or no value on this chip.
std::string Chart(size_t width) {
  TableLayout table;
  std::vector<MetricValue> values;
  for (const char* chart :
       {"cu>l1: rd", "l1: hit", "l1>l2: rd", "l2: a", "l2: b", "l2>memory: wr", "", "lds: gone"}) {
    table.entries.push_back({.chart = chart});
    values.emplace_back()[Statistic::kAvg] = static_cast<double>(table.entries.size());
  }
  values.back().missing = Missing::kNotOnThisChip;
  return "\n" + MemoryChartText(table, values, test::BuiltInCatalog().DeviceOfArch("sm_90"), width);
}

TEST(MemoryChart, RunsFromLeftToRight) {
  EXPECT_EQ(Chart(60), R"(
┌ SMs ─┐      ┌ Shared memory ─┐
│      │─────>│                │
│      │      └────────────────┘
│      │      ┌ L1/TEX ────────┐      ┌ L2 ─┐      ┌ DRAM ─┐
│      │ rd 1 │ hit          2 │ rd 3 │ a 4 │ wr 6 │       │
│      │─────>│                │─────>│ b 5 │─────>│       │
│      │      └────────────────┘      │     │      │       │
│      │      ┌ Constant ──────┐      │     │      │       │
│      │─────>│                │─────>│     │      │       │
│      │      └────────────────┘      │     │      │       │
│      │      ┌ Instruction ───┐      │     │      │       │
│      │─────>│                │─────>│     │      │       │
└──────┘      └────────────────┘      └─────┘      └───────┘
)");
}

TEST(MemoryChart, RunsDownWhereThatIsTooWide) {
  EXPECT_EQ(Chart(59), R"(
┌ SMs ─────────────────────────┐
├──────────────────────────────┘
│      ┌ Shared memory ─┐
├─────>│                │
│      └────────────────┘
│      ┌ L1/TEX ────────┐
│ rd 1 │ hit          2 │ rd 3
├─────>│                │──────┐
│      └────────────────┘      │
│      ┌ Constant ──────┐      │
├─────>│                │──────┤
│      └────────────────┘      │
│      ┌ Instruction ───┐      │
└─────>│                │──────┤
       └────────────────┘      v
┌ L2 ──────────────────────────┐
│ a 4   b 5                    │
├──────────────────────────────┘
│ wr 6
v
┌ DRAM ────────────────────────┐
└──────────────────────────────┘
)");
}

}  // namespace
}  // namespace ridge
