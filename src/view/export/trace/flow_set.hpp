#pragma once

#include <cstdint>
#include <unordered_map>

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
    uint64_t& word = words_[flow / 64];
    const bool is_new = (word & BitOf(flow)) == 0;
    word |= BitOf(flow);
    return is_new;
  }

  [[nodiscard]] bool Contains(uint64_t flow) const {
    const auto word = words_.find(flow / 64);
    return word != words_.end() && (word->second & BitOf(flow)) != 0;
  }

 private:
  static uint64_t BitOf(uint64_t flow) { return uint64_t{1} << flow % 64; }

  std::unordered_map<uint64_t, uint64_t> words_;
};

}  // namespace ridge
