#pragma once

#include <filesystem>

#include "import/import.hpp"

namespace ridge::test {

// An invented H100 job. On each rank, kernel k (from 0) runs once a step for (k + 1) microseconds,
// and twice as long on the last rank. It reads 1,000 bytes a nanosecond, and uses (50 + rank % 2)%
// of the issue slots. The first two steps count one pass each.
struct SyntheticJob {
  int ranks = 1;
  uint32_t kernels = 2;
  uint32_t steps = 5;

  // Writes each rank's records, and its totals of the counters in `totalled` if that is set.
  void Write(const std::filesystem::path& folder, const CounterFilter& totalled) const;
};

}  // namespace ridge::test
