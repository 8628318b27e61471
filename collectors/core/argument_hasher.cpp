#include "core/argument_hasher.hpp"

#include <utility>

#include <sys/mman.h>
#include <unistd.h>

#include "record/hash.hpp"

namespace ridge::collector {
namespace {

bool IsMapped(uint64_t address) {
  const auto page_bytes = static_cast<uint64_t>(getpagesize());
  unsigned char is_resident = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): whether it is a pointer is the question.
  return mincore(reinterpret_cast<void*>(address - address % page_bytes), 1, &is_resident) == 0;
}

}  // namespace

ArgumentHasher::ArgumentHasher(std::function<bool(uint64_t)> is_gpu_address)
    : is_gpu_address_(std::move(is_gpu_address)) {}

ArgumentHashes ArgumentHasher::Hash(std::span<const uint64_t> words) {
  constexpr uint64_t kCacheLine = 128;
  constexpr uint64_t kAddressMark = uint64_t{0xadd5} << 48;
  values_.assign(words.begin(), words.end());
  addresses_.clear();
  bool has_host_address = false;
  for (uint64_t& word : values_) {
    const Meaning meaning = MeaningOf(word);
    has_host_address = has_host_address || meaning == Meaning::kHostAddress;
    if (meaning != Meaning::kGpuAddress) continue;
    addresses_.push_back(word);
    word = kAddressMark | word % kCacheLine;
  }
  return {record::HashValues<uint64_t>(values_), record::HashValues<uint64_t>(addresses_),
          has_host_address};
}

// Two 32-bit sizes side by side look like an address, so the driver has the last word.
ArgumentHasher::Meaning ArgumentHasher::MeaningOf(uint64_t word) {
  constexpr int kGpuPageBits = 21;
  constexpr size_t kMostRemembered = 1 << 17;
  if (word >> 32 == 0 || word >> 48 != 0) return Meaning::kValue;
  if (gpu_pages_.contains(word >> kGpuPageBits)) return Meaning::kGpuAddress;
  if (const auto known = other_words_.find(word); known != other_words_.end()) return known->second;
  if (gpu_pages_.size() > kMostRemembered) gpu_pages_.clear();
  if (other_words_.size() > kMostRemembered) other_words_.clear();
  if (!is_gpu_address_(word)) {
    return other_words_[word] = IsMapped(word) ? Meaning::kHostAddress : Meaning::kValue;
  }
  gpu_pages_.insert(word >> kGpuPageBits);
  return Meaning::kGpuAddress;
}

}  // namespace ridge::collector
