#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "roof/ceilings.hpp"
#include "roof/kernel.hpp"

namespace ridge::roof {

// The place in the user's cache for the ceilings of one GPU, as it is set up now and as these
// kernels measure it. Processes that hold the same entry take turns, so that they never disturb
// each other's measurement. A cache that cannot be used only costs time.
class CacheEntry {
 public:
  CacheEntry(const GpuFacts& gpu, const std::vector<Kernel>& kernels);
  ~CacheEntry();
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;

  [[nodiscard]] std::optional<Ceilings> Read() const;
  void Write(const Ceilings& ceilings) const;

 private:
  std::filesystem::path file_;  // Empty if the user has no cache.
  int lock_ = -1;
};

}  // namespace ridge::roof
