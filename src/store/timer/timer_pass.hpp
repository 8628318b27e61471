#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "store/timer/sharing.hpp"
#include "store/workload/workload.hpp"

namespace ridge::timer {

// Gathers the best shares of each class of launches, and makes a pass of them.
class TimerPass {
 public:
  TimerPass(const Workload& workload, std::vector<std::string> counters)
      : workload_(workload), counters_(std::move(counters)) {}

  void Add(Share share);
  // Whether more shares of that kind would add nothing but their number.
  [[nodiscard]] bool HasPlenty(uint32_t kind) const;
  // Of the kinds whose shares so far are good.
  [[nodiscard]] KnownRates Known() const;

  // A class without a share gets the rates of the most similar one of its kernel, if there is one.
  [[nodiscard]] Pass Finish() const;

 private:
  struct Best {
    double spread = HUGE_VAL;  // The least.
    std::vector<Share> shares;
  };

  [[nodiscard]] std::vector<double> MeanRates(const Best& best) const;
  void AddRow(const Share& share, bool is_lent, Pass& pass) const;
  void Lend(Pass& pass) const;

  const Workload& workload_;
  const std::vector<std::string> counters_;
  std::map<uint32_t, Best> kinds_;
};

}  // namespace ridge::timer
