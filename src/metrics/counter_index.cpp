#include "metrics/counter_index.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/formula_names.hpp"
#include "metrics/layout.hpp"
#include "select/timer_columns.hpp"

namespace ridge {

double FieldOf(const LaunchShape& shape, int field) {
  constexpr std::array<double LaunchShape::*, kDispatchFields.size() - 1> kShapeFields{
      &LaunchShape::grid_size,     &LaunchShape::workgroup_size, &LaunchShape::lds_bytes,
      &LaunchShape::scratch_bytes, &LaunchShape::vgprs,          &LaunchShape::agprs,
      &LaunchShape::sgprs};
  return shape.*kShapeFields[field - 1];
}

CounterIndex::CounterIndex(const Workload& workload) : shapes_(workload.shapes) {
  has_durations_ = std::ranges::any_of(
      workload.dispatches, [](const Dispatch& dispatch) { return dispatch.duration_ns > 0; });
  for (size_t pass = 0; pass < workload.passes.size(); ++pass) {
    for (const CounterColumn& column : workload.passes[pass].counters) {
      has_timer_ |= IsTimerColumn(column.name);
      places_[column.name].push_back({static_cast<int>(pass), &column});
      const std::optional<CounterInstance> instance = ParseInstance(column.name);
      if (!instance || !instance->index) continue;
      // rocprof numbers the instances of other blocks as it does channels.
      if (instance->dimension == Dimension::kChannel && !column.name.starts_with("TCC_")) continue;
      if (*instance->index >= kMostInstances.Of(instance->dimension)) continue;
      int& columns = columns_[size_t(instance->dimension)];
      columns = std::max(columns, static_cast<int>(*instance->index) + 1);
    }
  }
}

std::span<const CounterIndex::Place> CounterIndex::Find(std::string_view counter, int pass) const {
  const auto found = places_.find(counter);
  if (found == places_.end()) return {};
  if (pass < 0) return found->second;
  return {std::ranges::lower_bound(found->second, pass, {}, &Place::pass),
          std::ranges::upper_bound(found->second, pass, {}, &Place::pass)};
}

bool CounterIndex::HasShapeField(int field) const {
  return std::ranges::any_of(
      shapes_, [&](const LaunchShape& shape) { return !std::isnan(FieldOf(shape, field)); });
}

std::optional<int> CounterIndex::PassHoldingAll(std::span<const std::string_view> counters) const {
  if (counters.empty()) return std::nullopt;
  const std::span<const Place> first = Find(counters.front());
  const auto is_always_with_first = [&](std::string_view counter) {
    return std::ranges::equal(Find(counter), first, {}, &Place::pass, &Place::pass);
  };
  if (std::ranges::all_of(counters, is_always_with_first)) return std::nullopt;
  for (const Place& place : first) {
    const auto is_there = [&](std::string_view name) { return !Find(name, place.pass).empty(); };
    if (std::ranges::all_of(counters, is_there)) return place.pass;
  }
  return std::nullopt;
}

}  // namespace ridge
