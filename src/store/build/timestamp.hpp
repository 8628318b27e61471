#pragma once

#include <cstdint>

namespace ridge {

// Too large for a double: at 2^53 ns, a machine has been up for 104 days.
struct Timestamp {
  int64_t ns = 0;
  double fraction = 0;
  double resolution_ns = 1;  // The last written digit's worth; above 1 in scientific notation.
};

}  // namespace ridge
