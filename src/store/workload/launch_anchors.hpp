#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "select/likeness.hpp"
#include "store/workload/launch_family.hpp"

// Anchors are the launches of a family about which most is known: counted, timed and, where the
// recording has a sentinel, with an instruction count. They define its kinds of work.
namespace ridge {

using LaunchIndices = std::vector<uint32_t>;  // Into a family.

// The lowest and highest of some numbers; both are NaN while it has none.
struct Interval {
  double low = kUnknown;
  double high = kUnknown;

  void Add(double value);
  // Whether `value` lies inside, or within `tolerance` of an end.
  [[nodiscard]] bool Admits(double value, Tolerance tolerance) const;
};

struct KindOfWork {
  LaunchIndices anchors;
  Interval instructions;
  Interval durations;
  double typical_duration_ns = kUnknown;
  uint64_t passes = 0;
  size_t argument_variants = 1;  // Its own and its twins'.
  bool has_twin = false;         // An earlier kind differs from it only in its arguments.
};

// Sorts `members` by one of their numbers and cuts them wherever neighbours lie further apart than
// `gap`, or a band would grow wider than `width`. Those without the number form a band.
std::vector<LaunchIndices> Bands(std::span<const LaunchEvidence> launches, LaunchIndices members,
                                 double LaunchEvidence::*number, Tolerance gap, Tolerance width);

// Whether the family's arguments change so freely (seeds, step counts, padding) that a new value
// does not suggest new work.
bool HasRestlessArguments(std::span<const LaunchEvidence> launches);

std::vector<KindOfWork> FindKindsOfWork(std::span<const LaunchEvidence> launches);

}  // namespace ridge
