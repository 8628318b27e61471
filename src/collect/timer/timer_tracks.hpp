#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "record/timer.hpp"

namespace ridge::collect {

// A track's mean over some samples.
struct TrackReading {
  std::string_view name;
  std::string_view unit;
  int64_t begin_ns = 0;  // Since 1970.
  int64_t duration_ns = 0;
  double value = 0;
};

// What the timeline shows of a burst: each track that its counters allow, in steps of about
// `step_ns`. Steps with the same value are joined.
std::vector<TrackReading> ReadingsOf(const record::Burst& burst, int64_t step_ns);

}  // namespace ridge::collect
