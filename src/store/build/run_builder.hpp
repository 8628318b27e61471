#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "store/build/counter_sets.hpp"
#include "store/build/launch.hpp"
#include "store/build/marker_ranges.hpp"
#include "store/build/process_events.hpp"
#include "store/import_options.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/run_join.hpp"

namespace ridge {

// Where the events of a run go.
struct EventTarget {
  TraceBuilder* builder = nullptr;      // If it is null, nowhere.
  std::optional<int32_t> rank;          // Set where the recording is one of several.
  int32_t pid = 0;                      // Stands for that of records that do not say.
  std::optional<uint32_t> first_guest;  // Set where launches get ids, for their LaunchId.
  bool is_only_output = false;          // No dispatches are kept, so memory does not grow.
};

// What the reader of a profiler's records fills: dispatches, their readings and ranges, and events.
// Records may come in any order, and the passes are recovered from which counters a launch has.
class RunBuilder {
 public:
  // Gives a counter's canonical name, or nothing if it is of no use.
  using CounterNamer = std::function<std::string(std::string_view recorded)>;

  enum class Runs { kOne, kPerhapsSeveral };

  // `name` tells people where the records are from.
  RunBuilder(std::string name, CounterFilter wanted, CounterNamer namer, EventTarget events = {});
  RunBuilder(const RunBuilder&) = delete;
  RunBuilder& operator=(const RunBuilder&) = delete;

  // Gives the same index whenever a record repeats the launch.
  DispatchIndex Add(const Launch& launch);
  // For a trace of the process, after its counters: fills in what those lack, and makes an event.
  // Returns false if it has been given this launch before.
  bool AddTraced(const Launch& launch);
  // A span of no length is a mark. Launches are placed only in ranges that the program named.
  void AddRange(const HostSpan& span, std::string_view name, bool is_named = true);
  // No range follows. Returns whether calls are still of use.
  bool EndRanges();
  void AddCall(const HostSpan& span, std::string_view function);
  // For what makes only an event. Null if events are not wanted.
  ProcessEvents* EventsOf(int64_t process_id = 0);

  [[nodiscard]] bool TakesEvents() const { return target_.builder != nullptr; }
  [[nodiscard]] bool TakesDispatches() const { return !target_.is_only_output; }

  CounterIndex Counter(std::string_view recorded);
  // Values of other counters are not kept, and need not be parsed.
  [[nodiscard]] bool IsWanted(CounterIndex counter) const { return columns_[counter].wanted; }
  // Returns false, and does nothing, if the launch has a value for the counter already.
  bool SetValue(DispatchIndex launch, CounterIndex counter, double value);
  // For files with a record per hardware instance, to be added up.
  void AddInstance(DispatchIndex launch, CounterIndex counter, double value);

  std::vector<Note>& Notes() { return all_.notes; }

  // One run, whose passes were rotated if it has several. Or, if
  // there may be several and passes repeat dispatch ids, a run for each pass.
  std::vector<Run> Finish(Runs count = Runs::kPerhapsSeveral) &&;

  // For a table with a row for each launch, in place of all the above. Each column has a value for
  // each row. Repeated rows are counted in `damage` and dropped.
  void ReserveRows(size_t count) { all_.dispatches.reserve(count); }
  void AddRow(const Launch& launch) { all_.dispatches.push_back(launch.ToDispatch(interner_)); }
  Workload FinishTable(std::vector<CounterColumn> columns, Damage& damage) &&;

 private:
  struct Reading {
    DispatchIndex launch;
    uint32_t instances;
    double value;
  };
  struct Column {
    std::string name;
    bool wanted;
    std::vector<Reading> readings;
  };
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  // The process, id, start, kernel, shape and GPU.
  using LaunchKey = std::tuple<int64_t, int64_t, int64_t, KernelIndex, ShapeIndex, int32_t>;

  DispatchIndex Find(const LaunchKey& key, DispatchIndex if_new);
  uint64_t IdOf(const Launch& launch);
  bool AddTracedDispatch(const Launch& launch);
  static size_t DropPartialSums(std::vector<Reading>& readings);
  std::vector<Pass> MakePasses(const std::vector<LaunchGroup>& groups);
  [[nodiscard]] Run MakeRun(std::span<const LaunchGroup> groups, std::span<Pass> passes) const;

  CounterFilter wanted_;
  CounterNamer namer_;
  EventTarget target_;
  std::map<int64_t, ProcessEvents> events_;  // By process.
  MarkerRanges ranges_;
  bool places_calls_ = !target_.is_only_output;
  Workload all_;  // The launches of all runs, in the order of their first records.
  Interner interner_{all_};
  std::vector<LaunchOrigin> origins_;
  std::vector<CounterSet> sets_;
  size_t rounded_launches_ = 0;
  std::deque<std::pair<LaunchKey, DispatchIndex>> in_order_;
  std::map<LaunchKey, DispatchIndex> out_of_order_;
  std::map<std::pair<int64_t, int64_t>, DispatchIndex> counted_ids_;  // By process and id.
  std::vector<Column> columns_;
  std::unordered_map<std::string, CounterIndex, TextHash, std::equal_to<>> counters_;
};

}  // namespace ridge
