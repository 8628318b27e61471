#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "record/records.hpp"

namespace ridge::record {

// What the name of an AMD counter in a plan asks of the hardware. Counters that differ only in the
// instances that they add up, as TCC_HIT_sum and TCC_HIT[3] do, ask the same and share a slot.
struct AmdCounter {
  std::string event;         // "TCC_HIT".
  bool accumulates = false;  // It adds up a level over all cycles: SQ_LEVEL_WAVES_ACCUM.

  static AmdCounter Parse(std::string_view name);

  // The hardware block whose slots it takes.
  [[nodiscard]] std::string Block() const;

  auto operator<=>(const AmdCounter&) const = default;
};

// Read in every pass that has room, as it shows whether the counters ran at all.
inline constexpr std::string_view kAmdCycleCounter = "GRBM_GUI_ACTIVE";

// "TCC_HIT[]" for "TCC_HIT[3]", "SQ_WAVES[SE]" for "SQ_WAVES[SE5]"; any other name as it is.
std::string WithoutInstance(std::string_view name);

// The GPU is never idle throughout a launch, so a reading with no cycles and nothing else is false.
bool IsFalseZero(const Pass& pass, const std::vector<double>& values);

inline constexpr const char* kFalseZeroMessage =
    "Some passes read only zeros for a launch, and were discarded. Another profiler may hold "
    "the counters; a Radeon needs its performance level set to profile_standard.";

}  // namespace ridge::record
