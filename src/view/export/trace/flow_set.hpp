#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>

namespace ridge {

// Flows are unique in a process, and viewers need them to be so in the file.
constexpr uint64_t FlowInFile(uint32_t process, uint64_t flow) {
  return flow + process * uint64_t{0x9E3779B97F4A7C15};
}

// Runtimes number their calls in sequence, so that millions of flows take a few megabytes.
class FlowSet {
 public:
  // Returns whether it is new.
  bool Insert(uint64_t flow) {
    const uint64_t bit = uint64_t{1} << flow % 64;
    uint64_t& word = words_[flow / 64];
    return (std::exchange(word, word | bit) & bit) == 0;
  }

 private:
  std::unordered_map<uint64_t, uint64_t> words_;
};

}  // namespace ridge
