#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge {

using CounterIndex = uint32_t;

// The counters that a file has for one launch.
class CounterSet {
 public:
  // Returns false if it was there already.
  bool Insert(CounterIndex counter);
  [[nodiscard]] size_t Size() const;
  [[nodiscard]] bool IsSubsetOf(const CounterSet& other) const;

  bool operator==(const CounterSet&) const = default;
  bool operator<(const CounterSet& other) const { return bits_ < other.bits_; }

 private:
  std::vector<uint64_t> bits_;
};

// Launches for which the same counters were read.
struct LaunchGroup {
  CounterSet counters;
  std::vector<DispatchIndex> launches;
};

// Recovers the passes of a file that does not label them, in the order in which they appear. A
// launch that has only part of some pass's counters is taken to have lost rows, and joins that
// pass. `file` is for the Error thrown if there are more sets than the limit.
std::vector<LaunchGroup> GroupByCounterSet(std::span<const CounterSet> sets,
                                           std::span<const Dispatch> launches,
                                           std::string_view file);

}  // namespace ridge
