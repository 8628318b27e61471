#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "import/counter_sets.hpp"
#include "import/import.hpp"
#include "import/launch.hpp"
#include "import/marker_ranges.hpp"
#include "import/run_join.hpp"
#include "store/workload/interner.hpp"

namespace ridge {

// Turns long-form records, each one counter of one launch and in any order, into passes.
class RunBuilder {
 public:
  // Gives a counter's canonical name, or nothing if it is of no use.
  using CounterNamer = std::function<std::string(std::string_view recorded)>;

  enum class Runs { kOne, kPerhapsSeveral };

  // `name` tells people where the records are from.
  RunBuilder(std::string name, CounterFilter wanted, CounterNamer namer);
  RunBuilder(const RunBuilder&) = delete;
  RunBuilder& operator=(const RunBuilder&) = delete;

  // Gives the same index whenever a record repeats the launch.
  DispatchIndex Add(const Launch& launch);
  // For a trace of the process whose counters have been added: fills in what those lack. Returns
  // false if it has been given this launch before.
  bool AddTraced(const Launch& launch);

  CounterIndex Counter(std::string_view recorded);
  // Values of other counters are not kept, and need not be parsed.
  [[nodiscard]] bool IsWanted(CounterIndex counter) const { return columns_[counter].wanted; }
  // Returns false, and does nothing, if the launch has a value for the counter already.
  bool SetValue(DispatchIndex launch, CounterIndex counter, double value);
  // For files with a record per hardware instance, to be added up.
  void AddInstance(DispatchIndex launch, CounterIndex counter, double value);

  std::vector<Note>& Notes() { return all_.notes; }
  void AssignRanges(MarkerRanges& ranges) { ranges.Assign(origins_, all_); }

  // One run, whose passes were rotated if it has several. Or, if
  // there may be several and passes repeat dispatch ids, a run for each pass.
  std::vector<Run> Finish(Runs count = Runs::kPerhapsSeveral) &&;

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

  static size_t DropPartialSums(std::vector<Reading>& readings);
  std::vector<Pass> MakePasses(const std::vector<LaunchGroup>& groups);
  [[nodiscard]] Run MakeRun(std::span<const LaunchGroup> groups, std::span<Pass> passes) const;

  CounterFilter wanted_;
  CounterNamer namer_;
  Workload all_;  // The launches of all runs, in the order of their first records.
  Interner interner_{all_};
  std::vector<LaunchOrigin> origins_;
  std::vector<CounterSet> sets_;
  size_t rounded_launches_ = 0;
  std::map<std::tuple<int64_t, int64_t, int64_t, KernelIndex, ShapeIndex, int32_t>, DispatchIndex>
      launches_;
  std::map<std::pair<int64_t, int64_t>, DispatchIndex> counted_ids_;  // By process and id.
  std::vector<Column> columns_;
  std::unordered_map<std::string, CounterIndex, TextHash, std::equal_to<>> counters_;
};

}  // namespace ridge
