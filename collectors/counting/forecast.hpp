#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "counting/ledger.hpp"

namespace ridge::collector {

// Guesses the coming launches from what followed the last time the program was at this point.
class Forecast {
 public:
  void Add(WorkKey key) {
    if (period_ == 0 || At(now_ - period_).family != key.family) {
      const auto last = last_seen_.find(key.family);
      const bool remembered = last != last_seen_.end() && now_ - last->second < kMemory;
      // A new shape is taken to stand in for the one expected.
      if (remembered) period_ = now_ - last->second;
    }
    if (last_seen_.size() > kMemory) last_seen_.clear();
    last_seen_[key.family] = now_;
    recent_[now_++ % kMemory] = key;
  }

  // Whether the program is repeating itself.
  [[nodiscard]] bool Exists() const { return period_ != 0; }

  // The launch that comes `steps` after the latest one, from 1. Needs `Exists()`.
  [[nodiscard]] WorkKey Ahead(uint64_t steps) const {
    return At(now_ - period_ + (steps - 1) % period_);
  }

 private:
  static constexpr uint64_t kMemory = 1 << 14;

  [[nodiscard]] WorkKey At(uint64_t launch) const { return recent_[launch % kMemory]; }

  std::vector<WorkKey> recent_ = std::vector<WorkKey>(kMemory);
  std::unordered_map<uint64_t, uint64_t> last_seen_;
  uint64_t now_ = 0;
  uint64_t period_ = 0;
};

}  // namespace ridge::collector
