#include "import/amd/rotated_wide.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/format.hpp"
#include "store/build/counter_sets.hpp"
#include "store/build/damage.hpp"
#include "store/workload/launch_classes.hpp"

namespace ridge {
namespace {

bool IsRotationColumn(std::string_view name) {
  return name == kLaunchClassColumn || name == kEstimatedDurationColumn;
}

// Returns whether every launch has been given a class.
bool AdoptClasses(const Pass& table, Workload& workload) {
  const CounterColumn* classes = table.Find(kLaunchClassColumn);
  if (!classes || table.dispatches.size() != workload.dispatches.size()) return false;
  std::map<double, uint32_t> class_of;
  for (size_t row = 0; row < table.dispatches.size(); ++row) {
    if (std::isnan(classes->values[row])) return false;
    Dispatch& dispatch = workload.dispatches[table.dispatches[row]];
    dispatch.launch_class = class_of.emplace(classes->values[row], class_of.size()).first->second;
  }
  workload.class_count = static_cast<uint32_t>(class_of.size());
  return true;
}

Pass Excerpt(const Pass& table, const std::vector<DispatchIndex>& rows, std::string name) {
  Pass pass{std::move(name)};
  for (const DispatchIndex row : rows) pass.dispatches.push_back(table.dispatches[row]);
  for (const CounterColumn& column : table.counters) {
    if (std::ranges::all_of(rows,
                            [&](DispatchIndex row) { return std::isnan(column.values[row]); }))
      continue;
    CounterColumn& part = pass.counters.emplace_back(CounterColumn{column.name});
    for (const DispatchIndex row : rows) part.values.push_back(column.values[row]);
  }
  return pass;
}

void Separate(const Pass& table, Workload& workload) {
  std::vector<CounterSet> sets(table.dispatches.size());
  std::vector<Dispatch> launches;
  for (const DispatchIndex index : table.dispatches) launches.push_back(workload.dispatches[index]);
  for (CounterIndex counter = 0; counter < table.counters.size(); ++counter) {
    for (size_t row = 0; row < sets.size(); ++row) {
      if (!std::isnan(table.counters[counter].values[row])) sets[row].Insert(counter);
    }
  }
  size_t number = 0;
  for (const LaunchGroup& group : GroupByCounterSet(sets, launches, table.name)) {
    if (group.counters.Size() == 0) continue;
    workload.passes.push_back(
        Excerpt(table, group.launches, Format("{}, pass {}", table.name, ++number)));
  }
}

}  // namespace

CounterFilter WithRotationColumns(CounterFilter wanted) {
  return [wanted = std::move(wanted)](std::string_view name) {
    return IsRotationColumn(name) || wanted(name);
  };
}

void AdoptEstimatedDurations(Workload& workload) {
  if (workload.passes.empty() || !workload.passes.front().Find(kEstimatedDurationColumn)) return;
  bool has_gaps = false;
  for (Pass& table : workload.passes) {
    const auto marks =
        std::ranges::find(table.counters, kEstimatedDurationColumn, &CounterColumn::name);
    if (marks != table.counters.end()) {
      for (size_t row = 0; row < table.dispatches.size(); ++row) {
        Dispatch& dispatch = workload.dispatches[table.dispatches[row]];
        dispatch.duration_from_class = marks->values[row] > 0;
        if (dispatch.duration_from_class) dispatch.duration_ns = marks->values[row];
      }
      table.counters.erase(marks);
    }
    for (const CounterColumn& column : table.counters)
      has_gaps |= std::ranges::any_of(column.values, [](double cell) { return std::isnan(cell); });
  }
  std::erase_if(workload.passes, [](const Pass& table) { return table.counters.empty(); });
  if (has_gaps) return;
  std::erase_if(workload.notes, [](const Note& note) { return note.code == "empty_cells"; });
}

void SeparateRotatedPasses(Workload& workload) {
  std::vector<Pass> tables = std::exchange(workload.passes, {});
  const bool has_classes = !tables.empty() && AdoptClasses(tables.front(), workload);
  for (Pass& table : tables) {
    std::erase_if(table.counters,
                  [](const CounterColumn& column) { return IsRotationColumn(column.name); });
    Separate(table, workload);
  }
  if (!has_classes) AssignLaunchClasses(workload);
  const bool all_timed = std::ranges::all_of(
      workload.dispatches, [](const Dispatch& dispatch) { return dispatch.duration_ns > 0; });
  std::erase_if(workload.notes, [&](const Note& note) {
    return note.code == "empty_cells" || (all_timed && IsAboutTimes(note));
  });
}

}  // namespace ridge
