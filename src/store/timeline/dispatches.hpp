#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/reorder.hpp"
#include "store/timeline/launch_tracker.hpp"
#include "store/timeline/timeline.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/workload.hpp"

// A launch is a kernel's event on the timeline, and a dispatch to the analysis of kernels.
namespace ridge::timeline {

// Makes a dispatch of each kernel event, with ids from 0, and keeps none of them.
class DispatchReader {
 public:
  // `workload` gets the kernels, shapes and range stacks that the dispatches refer to.
  DispatchReader(const Tables& tables, Workload& workload);

  // Takes the events as ReadInOrder gives them. Calls and ranges only tell a launch's ranges.
  std::optional<Dispatch> Add(const Event& event) {
    if (event.kind == EventKind::kKernel) return DispatchOf(event);
    launches_.Add(event);
    return std::nullopt;
  }

 private:
  Dispatch DispatchOf(const Event& kernel);

  const Tables& tables_;
  Workload& workload_;
  Interner interner_;
  LaunchTracker launches_;
  int64_t next_id_ = 0;
  // What each number of the timeline has become.
  Renumbering kernels_, shapes_, stacks_, processes_;
  std::map<int32_t, uint32_t> processes_per_rank_;
};

// Gives every kernel of the timeline, as a DispatchReader for `workload` makes it. Throws Error.
void ReadDispatches(const Timeline& timeline, Workload& workload, const auto& take) {
  DispatchReader reader(timeline.GetTables(), workload);
  timeline.ForEachInOrder({}, [&](const Event& event) {
    if (const std::optional<Dispatch> dispatch = reader.Add(event)) take(*dispatch);
  });
}

// Finds the dispatch of an event of TimelineOf(workload), by its launch id. Where another tool
// gave the dispatches none, it goes by GPU and start.
class DispatchFinder {
 public:
  explicit DispatchFinder(const Workload& workload);

  [[nodiscard]] std::optional<DispatchIndex> Find(const Event& event, const Tables& tables) const;

 private:
  using Key = std::pair<int32_t, uint64_t>;

  [[nodiscard]] Key KeyOf(const Dispatch& dispatch) const;

  const std::vector<Dispatch>& dispatches_;
  bool has_events_;
  bool has_ids_;
  std::vector<DispatchIndex> order_;
};

}  // namespace ridge::timeline
