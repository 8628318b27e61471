#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ridge {

// Which launches of a kernel to take, counted from 1: "5", "5,10", "10-20", "10-", "1-/5".
class LaunchSpec {
 public:
  LaunchSpec() = default;
  // Throws UsageError. An empty text takes every launch; "A:B" is another spelling of "A-B".
  explicit LaunchSpec(std::string_view text);

  [[nodiscard]] bool Contains(uint64_t launch) const;
  [[nodiscard]] bool TakesAll() const { return spans_.empty(); }
  [[nodiscard]] bool TakesAtMost(uint64_t launches) const;

 private:
  struct Span {
    uint64_t first;
    uint64_t last;
    uint64_t step;
  };
  std::vector<Span> spans_;
};

// Numbers the launches of each kernel in each process. It must see them before any other filter.
class LaunchNumbers {
 public:
  uint64_t Next(uint32_t process, uint32_t kernel) {
    return ++counts_[uint64_t{process} << 32 | kernel];
  }

 private:
  std::unordered_map<uint64_t, uint64_t> counts_;
};

}  // namespace ridge
