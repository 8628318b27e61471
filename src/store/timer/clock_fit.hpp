#pragma once

#include <cstdint>

#include "record/timer.hpp"
#include "store/timer/work.hpp"

namespace ridge::timer {

struct ClockFit {
  int64_t shift_ns = 0;  // To add to the samples' times.
  // Of the SMs: how long they were active on average, and how much of that no work accounts for.
  double active_ns = 0;
  double unexplained_ns = 0;
  double gap_ns = 0;  // Without recorded work.

  [[nodiscard]] bool ShowsUnknownWork() const {
    return unexplained_ns > 0.02 * active_ns + 2000 && unexplained_ns > 0.05 * gap_ns;
  }
};

// Finds the shift that puts most of the SMs' activity inside the work. Where many do equally well,
// as under one long kernel, it stays near `expected_ns`.
ClockFit FitClock(const record::Burst& burst, const WorkList& work, int64_t expected_ns);

}  // namespace ridge::timer
