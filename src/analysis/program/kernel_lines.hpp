#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>

#include "analysis/program/main_line.hpp"
#include "store/timeline/tables.hpp"

namespace ridge::timeline {

// Finds each kernel's main line.
class KernelLines {
 public:
  // Even a launch with no time counts a little.
  void Add(const Event& kernel) {
    time_ns_[uint64_t{kernel.name} << 32 | kernel.site] +=
        static_cast<double>(kernel.duration_ns + 1);
  }
  // By the kernel's name. Those without a line are left out.
  [[nodiscard]] std::map<std::string, MainLine, std::less<>> Finish(const Tables& tables) const;

 private:
  std::unordered_map<uint64_t, double> time_ns_;  // By name and site.
};

}  // namespace ridge::timeline
