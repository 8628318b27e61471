#pragma once

#include <cstddef>
#include <string>

namespace ridge::roof {

// Every kernel is `void roof(void* buffer, uint32_t iterations)`. The buffer holds zeros, and is
// left so: zeros draw the least power, so no real data runs at a higher clock.
inline constexpr const char* kEntryPoint = "roof";

// One way to reach a ceiling. Where several kernels have the same ceiling, the fastest sets it.
struct Kernel {
  std::string ceiling;  // A property of store/workload/ceilings.hpp.
  std::string method;   // For people: the instruction, or the kind of access.
  std::string source;   // PTX or HIP.
  unsigned group_size = 256;
  double work = 0;  // Bytes or operations of one work-item in one iteration.
  // The grid covers the buffer once, and an iteration is a launch. Otherwise the grid is what the
  // GPU holds at once, and the kernel loops.
  bool streams = false;
  double peak_per_cycle = 0;  // Of one compute unit, by the data sheet; 0 if it does not say.
};

}  // namespace ridge::roof
