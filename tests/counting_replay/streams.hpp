#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "record/records.hpp"

// Launch streams in which the truth about every launch is known, for scoring the counting policy
// and the classifier. docs/counting.md has the method.
namespace ridge::test {

struct TrueLaunch {
  uint32_t kernel = 0;
  uint32_t shape = 0;
  uint64_t arguments = 0;
  uint64_t buffers = 0;
  double work = 0;  // What each of its counters would read.
  double instructions = 0;
  double duration_ns = 0;
  double counted_ns = 0;  // Its time under the counters.
  bool is_product = false;
  bool overlaps = false;  // The launch before it, unless either is counted.
};

struct Stream {
  std::string name;
  std::vector<TrueLaunch> launches;
  double host_ns = 5000;  // From one launch to the next, if the GPU keeps up.
};

// Synthetic, with seeded noise of the size seen on an H100: a training loop, and the awkward
// patterns of tests/gpu/patterns.cu and more.
std::vector<Stream> SyntheticStreams(uint32_t seed);

// The first process of a profile in format version 1, with its launches in order.
struct RecordedProfile {
  explicit RecordedProfile(const std::filesystem::path& workload);

  // NaN if it was not read.
  [[nodiscard]] double InstructionsOf(const record::Launch& launch) const;

  record::Plan plan;
  record::ProcessLog log;
};

// Each launch takes its work and instructions from a counted one of its kernel and shape: one with
// its arguments if there is any, and the nearest in time.
Stream StreamOfProfile(const std::filesystem::path& workload);
// A trace has no counters, so the work of each launch is its time.
Stream StreamOfTrace(const std::filesystem::path& workload);

}  // namespace ridge::test
