#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "store/workload/workload.hpp"

namespace ridge {

// Gives each distinct kernel and launch shape one entry in a workload that is being built.
class Interner {
 public:
  explicit Interner(Workload& workload);

  // `symbol` is the name as recorded: it may be mangled or end in ".kd".
  KernelIndex Kernel(std::string_view symbol);
  ShapeIndex Shape(const LaunchShape& shape);

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using ShapeBits = std::array<uint64_t, sizeof(LaunchShape) / sizeof(uint64_t)>;

  Workload& workload_;
  std::unordered_map<std::string, KernelIndex, TextHash, std::equal_to<>> kernels_;
  std::map<ShapeBits, ShapeIndex> shapes_;
};

}  // namespace ridge
