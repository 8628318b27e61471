#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "select/counter_instance.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// `field` is an index into kDispatchFields, and not the duration's.
double FieldOf(const LaunchShape& shape, int field);

// Finds a workload's counter columns by name. The workload must outlive it, unchanged.
class CounterIndex {
 public:
  struct Place {
    int pass;
    const CounterColumn* column;
  };

  explicit CounterIndex(const Workload& workload);

  // The columns of that name in the order of their passes, or only the one in `pass` if that is
  // not negative.
  [[nodiscard]] std::span<const Place> Find(std::string_view counter, int pass = -1) const;

  // The first pass that holds all of `counters`, unless they are never apart anyway.
  [[nodiscard]] std::optional<int> PassHoldingAll(std::span<const std::string_view> counters) const;

  // One more than the highest instance that has a column; 0 if none has.
  [[nodiscard]] int Columns(Dimension dimension) const { return columns_[size_t(dimension)]; }

  [[nodiscard]] bool HasDurations() const { return has_durations_; }
  // Whether any launch has it; see FieldOf.
  [[nodiscard]] bool HasShapeField(int field) const;
  [[nodiscard]] bool HasTimer() const { return has_timer_; }

 private:
  std::span<const LaunchShape> shapes_;
  bool has_durations_ = false;
  bool has_timer_ = false;
  std::unordered_map<std::string_view, std::vector<Place>> places_;
  std::array<int, kDimensions.size()> columns_{};
};

}  // namespace ridge
