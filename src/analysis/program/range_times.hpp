#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/program/range_sum.hpp"

namespace ridge::timeline {

// "step #" for "step 17", and "ProfilerStep#" for "ProfilerStep#17". Empty if there is no number.
std::string FamilyOf(const std::string& name);

// Of each name: whether it is that of the ranges in `steps`.
std::vector<bool> NamesOfSteps(const Tables& tables, const Steps& steps);

// The time in each named range, and its distribution.
class RangeTimes {
 public:
  void AddRange(const Event& range, uint32_t process, bool is_on_gpu);
  // `ranges` is the stack that the work was launched in.
  void AddGpuWork(const Event& work, uint32_t ranges);
  void Finish(const Timeline& timeline, const std::vector<StackFrame>& stacks, Summary& summary);
  // Those that have the range that Finish chose for the steps, in order.
  [[nodiscard]] const std::vector<uint32_t>& StepTracks() const { return step_tracks_; }

 private:
  void ShareOutGpuTime(const std::vector<StackFrame>& stacks);
  // By name, with those that differ only in a running number taken together.
  [[nodiscard]] std::map<std::string, RangeSum> TakeFamilies(const Tables& tables);

  std::unordered_map<uint32_t, RangeSum> sums_;  // By name.
  std::vector<double> gpu_ns_;                   // By stack.
  std::vector<uint32_t> step_tracks_;
};

}  // namespace ridge::timeline
