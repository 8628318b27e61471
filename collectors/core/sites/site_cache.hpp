#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace ridge::collector {

inline uint64_t Mix(uint64_t hash, uint64_t word) {
  const __uint128_t product = static_cast<__uint128_t>(hash ^ word) * 0x9e3779b97f4a7c15;
  return (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64)) +
         0x2545f4914f6cdd1d;
}

// The sites that some hashes stand for. It takes no lock, and forgets rather than grow.
class SiteCache {
 public:
  [[nodiscard]] std::optional<uint32_t> Find(uint64_t hash) const {
    for (const std::atomic<uint64_t>& entry : buckets_[hash % buckets_.size()].entries) {
      const uint64_t known = entry.load(std::memory_order_relaxed);
      if (((known ^ hash) & ~kSiteBits) == 0) return known & kSiteBits;
    }
    return std::nullopt;
  }

  // `make` gives the site of a hash that is not known.
  uint32_t Get(uint64_t hash, const auto& make) {
    if (const std::optional<uint32_t> known = Find(hash)) return *known;
    const uint32_t site = make();
    auto& entries = buckets_[hash % buckets_.size()].entries;
    auto* const free = std::find(entries.begin(), entries.end(), uint64_t{0});
    if (site <= kSiteBits)
      (free != entries.end() ? *free : entries[(hash >> 20) % entries.size()]) =
          (hash & ~kSiteBits) | site;
    return site;
  }

 private:
  static constexpr uint64_t kSiteBits = (1 << 24) - 1;

  struct alignas(64) Bucket {
    std::array<std::atomic<uint64_t>, 8> entries{};
  };
  std::array<Bucket, 1 << 14> buckets_;
};

}  // namespace ridge::collector
