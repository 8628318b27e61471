#pragma once

#include <map>
#include <vector>

#include "base/quantile_sketch.hpp"
#include "record/totals.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// The times of any number of launches, by kernel and by rank.
class LaunchTotals {
 public:
  void Add(const Dispatch& dispatch);
  void Add(int rank, KernelIndex kernel, const record::KernelTotals& stored);

  // With no name and no counters.
  [[nodiscard]] record::KernelTotals Stored(KernelIndex kernel) const;
  // Makes the workload, which has the kernels, one of totals.
  void StoreIn(Workload& workload) const;

 private:
  struct Sum {
    RankTime time;  // Of all ranks.
    QuantileSketch durations;
  };

  std::vector<Sum> kernels_;
  std::map<int, RankTime> ranks_;
};

}  // namespace ridge
