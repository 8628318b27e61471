#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "analysis/program/summary.hpp"

namespace ridge::timeline {

// Adds up samples by function, waits by caller, and both by thread.
class CpuTimes {
 public:
  explicit CpuTimes(const Tables& tables)
      : tables_(tables), sampled_ns_(tables.Stacks().size()), tracks_(tables.Tracks().size()) {}

  void AddSample(const Event& sample);
  void AddWait(const Event& wait);
  void AddOffCpu(const Event& slice);
  void Finish(Summary& summary) const;

 private:
  [[nodiscard]] std::vector<FunctionTime> Functions() const;
  [[nodiscard]] std::vector<WaitTotal> Waits() const;
  [[nodiscard]] std::vector<ThreadTime> Threads() const;

  const Tables& tables_;
  std::vector<double> sampled_ns_;  // By stack.
  std::vector<ThreadTime> tracks_;
  std::map<std::pair<EventKind, uint32_t>, WaitTotal> waits_;  // By stack.
};

}  // namespace ridge::timeline
