#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <unordered_set>
#include <vector>

namespace ridge::collector {

struct ArgumentHashes {
  uint64_t arguments = 0;  // Of everything but addresses, of which only the alignment counts.
  uint64_t buffers = 0;    // Of the addresses.
};

// Tells launches apart by their arguments, which are themselves never stored.
class ArgumentHasher {
 public:
  // `is_gpu_address` is asked about words that could be addresses, and its answers are kept.
  explicit ArgumentHasher(std::function<bool(uint64_t)> is_gpu_address);

  // `words` are a launch's argument bytes, with zeros between arguments.
  ArgumentHashes Hash(std::span<const uint64_t> words);

 private:
  bool IsAddress(uint64_t word);

  std::function<bool(uint64_t)> is_gpu_address_;
  std::unordered_set<uint64_t> gpu_pages_;
  // Word by word: a stray one may point into a page that the GPU gets later.
  std::unordered_set<uint64_t> other_words_;
  std::vector<uint64_t> values_;
  std::vector<uint64_t> addresses_;
};

}  // namespace ridge::collector
