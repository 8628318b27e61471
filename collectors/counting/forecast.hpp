#pragma once

#include <cstdint>
#include <vector>

#include "counting/ledger.hpp"

namespace ridge::collector {

// Guesses the coming launches from what followed the last time the program was at this point.
class Forecast {
 public:
  // `gap` is as in its Sighting. A new shape is taken to stand in for the one expected.
  void Add(WorkKey key, uint64_t gap) {
    const bool was_foreseen = Exists() && Ahead(1).family == key.family;
    if (!was_foreseen && gap > 0 && gap < kMemory) period_ = gap;
    recent_[now_++ % kMemory] = key;
  }

  // Whether the program is repeating itself.
  [[nodiscard]] bool Exists() const { return period_ != 0; }

  // The launch that comes `steps` after the latest one, from 1. Needs `Exists()`.
  [[nodiscard]] WorkKey Ahead(uint64_t steps) const {
    return recent_[(now_ - period_ + (steps - 1) % period_) % kMemory];
  }

 private:
  static constexpr uint64_t kMemory = 1 << 14;

  std::vector<WorkKey> recent_ = std::vector<WorkKey>(kMemory);
  uint64_t now_ = 0;
  uint64_t period_ = 0;
};

}  // namespace ridge::collector
