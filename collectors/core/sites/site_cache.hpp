#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

namespace ridge::collector {

inline uint64_t Mix(uint64_t hash, uint64_t word) {
  const __uint128_t product = static_cast<__uint128_t>(hash ^ word) * 0x9e3779b97f4a7c15;
  return (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64)) +
         0x2545f4914f6cdd1d;
}

// The sites that some hashes stand for. It takes no lock, and forgets rather than grow.
class SiteCache {
 public:
  // `make` gives the site of a hash that is not known.
  uint32_t Get(uint64_t hash, const auto& make) {
    const std::span<std::atomic<uint64_t>> bucket = buckets_[hash % buckets_.size()].entries;
    const uint64_t tag = hash & ~kSiteBits;
    std::atomic<uint64_t>* place = &bucket[(hash >> 20) % bucket.size()];
    for (std::atomic<uint64_t>& entry : bucket) {
      const uint64_t known = entry.load(std::memory_order_relaxed);
      if ((known & ~kSiteBits) == tag) return known & kSiteBits;
      if (known != 0) continue;
      place = &entry;
      break;
    }
    const uint32_t site = make();
    if (site <= kSiteBits) place->store(tag | site, std::memory_order_relaxed);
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
