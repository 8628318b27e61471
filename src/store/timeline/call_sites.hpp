#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "store/timeline/timeline.hpp"
#include "store/workload/workload.hpp"

// What an event's call site says. Each text is empty where it does not say that.
namespace ridge::timeline {

// "train.py:12": the innermost line of the user's own, or its function if there are no lines.
std::string LineOf(const Tables& tables, uint32_t site);
// The innermost module's path.
std::string ModuleOf(const Tables& tables, uint32_t site);

struct Operator {
  std::string name;
  std::string shapes;  // Of its inputs.
  uint64_t place = 0;  // The same for one operator of a program, whatever its shapes.
};
// The innermost around some GPU work. A Triton kernel is its own, and XLA names its in a range.
Operator OperatorOf(const Tables& tables, const Event& work);

// The launches inside an operator or module that one of some globs matches.
class OperatorLaunches {
 public:
  // Reads the workload's timeline, if it has one. Throws Error.
  OperatorLaunches(const Workload& workload, const std::vector<std::string>& globs);

  [[nodiscard]] bool Holds(const Dispatch& launch) const;
  // Of all the workload's launches.
  [[nodiscard]] const std::set<std::string>& Operators() const { return operators_; }

 private:
  std::vector<std::pair<int32_t, uint64_t>> launches_;  // Each one's rank and id, in order.
  std::set<std::string> operators_;
};

}  // namespace ridge::timeline
