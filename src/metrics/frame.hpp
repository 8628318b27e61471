#pragma once

#include <map>
#include <span>
#include <vector>

#include "metrics/compiler.hpp"
#include "metrics/counter_index.hpp"
#include "metrics/estimate.hpp"
#include "metrics/program.hpp"

// The rows that formulas are evaluated over.
namespace ridge {

using Column = std::vector<double>;

// Rows `begin` to `end`, the end excluded.
struct Span {
  size_t begin = 0;
  size_t end = 0;

  [[nodiscard]] size_t Size() const { return end - begin; }
  template <typename T>
  [[nodiscard]] std::span<const T> Of(const std::vector<T>& column) const {
    return std::span(column).subspan(begin, Size());
  }
};

// Dispatches, and the groups of them to report on. Groups may overlap.
struct Grouping {
  std::vector<DispatchIndex> dispatches;
  std::vector<Span> groups;
  std::vector<uint32_t> counts;  // The launches that each dispatch stands for; empty if 1.

  // Appends `more` with those of each class together, and returns where they lie.
  Span Append(const Workload& workload, std::span<const DispatchIndex> more);
  [[nodiscard]] size_t CountAt(size_t row) const { return counts.empty() ? 1 : counts[row]; }
};

// A row per dispatch, holding what was measured for it.
class DispatchFrame {
 public:
  DispatchFrame(const Workload& workload, const CounterIndex& counters, Grouping grouping);

  [[nodiscard]] Column Load(const Input& input) const;
  // False only if every row has the input. It is much cheaper than loading it.
  [[nodiscard]] bool MayLack(const Input& input) const;
  [[nodiscard]] const Column& Durations() const { return durations_; }
  [[nodiscard]] size_t Rows() const { return grouping_.dispatches.size(); }
  [[nodiscard]] const std::vector<Span>& Groups() const { return grouping_.groups; }
  [[nodiscard]] const Grouping& GetGrouping() const { return grouping_; }

 private:
  struct Move {
    uint32_t pass_row;
    uint32_t frame_row;
  };

  const Workload& workload_;
  const CounterIndex& counters_;
  Grouping grouping_;
  Column durations_;
  std::vector<ShapeIndex> shapes_;
  std::vector<std::vector<Move>> moves_;  // For each pass.
};

// A row per class of like launches, holding the means over the launches that counted each input.
// Those are taken over the whole workload, so that no filter changes them.
class ClassFrame {
 public:
  struct Samples {
    Column mean;
    Column deviation;
    Column count;
    // Both are empty unless the input is from the timer.
    std::vector<bool> is_lent;
    std::vector<bool> is_shared;
  };

  // The dispatches of one class must be next to each other in `grouping`. It has samples of the
  // inputs of those `metrics` that use a counter.
  ClassFrame(const Workload& workload, const CounterIndex& counters, const Program& program,
             const Grouping& grouping, std::span<const Compiled> metrics);

  [[nodiscard]] const Samples& SamplesOf(NodeId input) const { return samples_.at(input); }
  // The grouping's dispatches that each row stands for.
  [[nodiscard]] const std::vector<LaunchSum>& Launches() const { return launches_; }
  [[nodiscard]] const std::vector<Span>& Groups() const { return groups_; }

 private:
  std::vector<LaunchSum> launches_;
  std::vector<Span> groups_;
  std::map<NodeId, Samples> samples_;
};

// The same groups in fewer rows: one dispatch stands for others that no formula can tell from it.
// Millions of uncounted launches have some thousands of shapes and lengths between them.
Grouping Folded(const Workload& workload, Grouping grouping);

// The same groups, with only the dispatches that some pass counted.
Grouping CountedOnly(const Workload& workload, const Grouping& grouping);

}  // namespace ridge
