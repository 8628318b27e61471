#include "metrics/suspect_counters.hpp"

#include <cmath>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

bool IsZeroOrUnknown(double value) { return value == 0 || std::isnan(value); }

// Sets the counters starting with `prefix` aside for each dispatch where `witness` and all of
// them are 0.
void SetAsideBlock(Pass& pass, const CounterColumn& witness, std::string_view prefix,
                   std::set<DispatchIndex>& affected) {
  std::vector<CounterColumn*> block;
  for (CounterColumn& column : pass.counters) {
    if (column.name.starts_with(prefix)) block.push_back(&column);
  }
  for (size_t row = 0; row < pass.dispatches.size(); ++row) {
    const auto is_silent = [&](const CounterColumn* column) {
      return IsZeroOrUnknown(column->values[row]);
    };
    if (witness.values[row] != 0 || !std::ranges::all_of(block, is_silent)) continue;
    for (CounterColumn* column : block) {
      column->values[row] = kUnknown;
      column->has_suspect = true;
    }
    affected.insert(pass.dispatches[row]);
  }
}

}  // namespace

bool AllCountersAreZero(const Workload& workload) {
  bool has_zero = false;
  for (const Pass& pass : workload.passes) {
    for (const CounterColumn& column : pass.counters) {
      if (!std::ranges::all_of(column.values, IsZeroOrUnknown)) return false;
      has_zero = has_zero || std::ranges::count(column.values, 0) > 0;
    }
  }
  return has_zero;
}

void SetAsideSuspectCounters(const Catalog& catalog, Workload& workload) {
  const bool all_are_zero = AllCountersAreZero(workload);
  std::set<DispatchIndex> affected;
  std::set<std::string> blocks;
  for (Pass& pass : workload.passes) {
    for (const CounterColumn& column : pass.counters) {
      const auto witness = catalog.witnesses.find(column.name);
      if (all_are_zero) {
        SetAsideBlock(pass, column, "", affected);
      } else if (witness != catalog.witnesses.end() && std::ranges::count(column.values, 0) > 0) {
        SetAsideBlock(pass, column, witness->second, affected);
        if (column.has_suspect) blocks.insert(witness->second + "*");
      }
    }
  }
  if (affected.empty()) return;
  workload.notes.push_back(
      {"suspect_counters",
       Format("All counters{}{} read 0 in {}, which a kernel that ran cannot do, so metrics from "
              "them are suspect and not shown. Likely causes: {}.",
              blocks.empty() ? "" : " ", Join({blocks.begin(), blocks.end()}, ", "),
              Count(affected.size(), "dispatch"),
              workload.devices.front().Word("another profiler or monitor held the counters"))});
}

}  // namespace ridge
