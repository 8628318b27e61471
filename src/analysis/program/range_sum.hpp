#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "analysis/program/summary.hpp"
#include "base/quantile_sketch.hpp"

namespace ridge::timeline {

// The steps of one process in their order, in bounded memory.
class StepSeries {
 public:
  void Add(const Event& step);
  // For steps that each have a name of their own. Call Order after the last.
  void Absorb(const StepSeries& other);
  void Order();
  void Describe(int64_t origin_ns, Steps& steps) const;

 private:
  void Append(StepStretch step);

  std::vector<StepStretch> first_;  // Each is one step.
  std::vector<StepStretch> all_;    // Only once there are more.
  uint64_t count_ = 0;
  uint64_t stride_ = 1;
};

// The ranges of one name.
struct RangeSum {
  uint64_t count = 0;
  uint64_t whole_count = 0;
  double total_ns = 0;
  double unfinished_ns = 0;
  double gpu_ns = 0;
  int64_t min_ns = std::numeric_limits<int64_t>::max();
  int64_t max_ns = -1;
  int64_t slowest_begin_ns = 0;
  Window extent = kNoTime;
  uint32_t first_process = 0;
  uint32_t last_process = 0;
  bool repeats = false;   // Within a process.
  bool is_on_gpu = true;  // No thread has had the range.
  bool is_operator = false;
  std::vector<uint32_t> tracks;  // That have had it, in order.
  QuantileSketch durations;
  StepSeries series;  // Of the first process.

  void AddTrack(uint32_t track);
  void Add(const Event& range, uint32_t process);
  // Leaves the series as it is, unless that is empty.
  void Absorb(const RangeSum& other);
  [[nodiscard]] RangeTotal ToTotal(std::string name, int64_t origin_ns) const;
  [[nodiscard]] Steps ToSteps(std::string name, int64_t origin_ns) const;
};

}  // namespace ridge::timeline
