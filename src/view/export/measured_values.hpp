#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge {

// A workload's passes seen as one table: a row per dispatch and a column per counter, holding what
// the first pass to measure it read. The workload must outlive it.
class MeasuredValues {
 public:
  // Counters without any value are left out, and so are the timer's, which are estimates.
  MeasuredValues(const Workload& workload, const std::function<bool(const Pass&)>& use_pass);

  [[nodiscard]] size_t CounterCount() const { return counters_.size(); }
  [[nodiscard]] std::string_view Name(size_t counter) const {
    return counters_[counter].front().column->name;
  }
  // kUnknown if it was not measured for that dispatch.
  [[nodiscard]] double At(DispatchIndex dispatch, size_t counter) const;

 private:
  struct Source {
    const CounterColumn* column;
    size_t pass;  // Into rows_.
  };

  std::vector<std::vector<Source>> counters_;
  std::vector<std::vector<uint32_t>> rows_;  // For each pass, its row for each dispatch.
};

}  // namespace ridge
