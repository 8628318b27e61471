#include "core/argument_hasher.hpp"

#include <utility>

#include "record/hash.hpp"

namespace ridge::collector {

ArgumentHasher::ArgumentHasher(std::function<bool(uint64_t)> is_gpu_address)
    : is_gpu_address_(std::move(is_gpu_address)) {}

ArgumentHashes ArgumentHasher::Hash(std::span<const uint64_t> words) {
  constexpr uint64_t kCacheLine = 128;
  constexpr uint64_t kAddressMark = uint64_t{0xadd5} << 48;
  values_.assign(words.begin(), words.end());
  addresses_.clear();
  for (uint64_t& word : values_) {
    if (!IsAddress(word)) continue;
    addresses_.push_back(word);
    word = kAddressMark | word % kCacheLine;
  }
  return {record::HashValues<uint64_t>(values_), record::HashValues<uint64_t>(addresses_)};
}

// Two 32-bit sizes side by side look like an address, so the driver has the last word.
bool ArgumentHasher::IsAddress(uint64_t word) {
  constexpr int kGpuPageBits = 21;
  constexpr size_t kMostRemembered = 1 << 17;
  if (word >> 32 == 0 || word >> 48 != 0) return false;
  if (gpu_pages_.contains(word >> kGpuPageBits)) return true;
  if (other_words_.contains(word)) return false;
  if (gpu_pages_.size() > kMostRemembered) gpu_pages_.clear();
  if (other_words_.size() > kMostRemembered) other_words_.clear();
  if (!is_gpu_address_(word)) {
    other_words_.insert(word);
    return false;
  }
  gpu_pages_.insert(word >> kGpuPageBits);
  return true;
}

}  // namespace ridge::collector
