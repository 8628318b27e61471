#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/program/summary.hpp"
#include "base/quantile_sketch.hpp"

namespace ridge::timeline {

// "step #" for "step 17", and "ProfilerStep#" for "ProfilerStep#17". Empty if there is no number.
std::string FamilyOf(const std::string& name);

// The time in each named range, and its distribution.
class RangeTimes {
 public:
  void AddRange(const Event& range, uint32_t process, bool is_on_gpu);
  // `ranges` is the stack that the work was launched in.
  void AddGpuWork(const Event& work, uint32_t ranges);
  void Finish(const Timeline& timeline, const std::vector<StackFrame>& stacks, Summary& summary);

 private:
  struct Sum {
    uint64_t count = 0;
    uint64_t whole_count = 0;
    double total_ns = 0;
    double unfinished_ns = 0;
    double gpu_ns = 0;
    int64_t min_ns = std::numeric_limits<int64_t>::max();
    int64_t max_ns = -1;
    int64_t slowest_begin_ns = 0;
    Window extent = kNoTime;
    uint32_t last_process = 0;
    bool repeats = false;   // Within a process.
    bool is_on_gpu = true;  // No thread has had the range.
    QuantileSketch durations;

    [[nodiscard]] bool LooksLikeSteps(int64_t recorded_ns) const;
    void Absorb(const Sum& other);
    [[nodiscard]] RangeTotal ToTotal(std::string name, int64_t origin_ns) const;
    [[nodiscard]] std::vector<DurationBin> Histogram() const;
  };

  void ShareOutGpuTime(const std::vector<StackFrame>& stacks);
  // By name, with those that differ only in a running number taken together.
  [[nodiscard]] std::map<std::string, Sum> TakeFamilies(const Tables& tables);

  std::unordered_map<uint32_t, Sum> sums_;  // By name.
  std::vector<double> gpu_ns_;              // By stack.
};

}  // namespace ridge::timeline
