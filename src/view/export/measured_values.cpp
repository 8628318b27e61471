#include "view/export/measured_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

namespace ridge {
namespace {

constexpr uint32_t kNoRow = std::numeric_limits<uint32_t>::max();

}  // namespace

MeasuredValues::MeasuredValues(const Workload& workload,
                               const std::function<bool(const Pass&)>& use_pass) {
  std::unordered_map<std::string_view, size_t> index_of;
  for (const Pass& pass : workload.passes) {
    if (pass.IsFromTimer() || !use_pass(pass)) continue;
    std::vector<uint32_t>& rows = rows_.emplace_back(workload.dispatches.size(), kNoRow);
    for (uint32_t row = 0; row < pass.dispatches.size(); ++row) rows[pass.dispatches[row]] = row;
    for (const CounterColumn& column : pass.counters) {
      if (std::ranges::all_of(column.values, [](double value) { return std::isnan(value); }))
        continue;
      const auto [entry, is_new] = index_of.emplace(column.name, counters_.size());
      if (is_new) counters_.emplace_back();
      counters_[entry->second].push_back({&column, rows_.size() - 1});
    }
  }
}

double MeasuredValues::At(DispatchIndex dispatch, size_t counter) const {
  for (const auto& [column, pass] : counters_[counter]) {
    const uint32_t row = rows_[pass][dispatch];
    if (row != kNoRow && !std::isnan(column->values[row])) return column->values[row];
  }
  return kUnknown;
}

}  // namespace ridge
