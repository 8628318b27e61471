#pragma once

#include <cstdint>
#include <vector>

#include "counting_replay/streams.hpp"
#include "select/launch_classifier.hpp"

namespace ridge::test {

enum class BackEnd : uint8_t {
  kCuda,          // 23 passes, laid out and priced as on an H100.
  kCudaNoReplay,  // As in most PyTorch programs, whose threads rule replay out.
  kRocm,          // 13 passes. It shows neither arguments nor instructions.
};

struct Machine {
  BackEnd back_end = BackEnd::kCuda;
  double slowness = 1;  // Of its host: a factor on what counting costs.

  [[nodiscard]] size_t Passes() const { return back_end == BackEnd::kRocm ? 13 : 23; }
  [[nodiscard]] bool ReadsTime(size_t pass) const {
    return back_end == BackEnd::kRocm || pass != 3;
  }
  [[nodiscard]] bool ReadsInstructions(size_t pass) const {
    return back_end != BackEnd::kRocm && pass != 6 && pass != 8 && pass != 9;
  }
  // What the policy and the analysis get to see of a launch that is counted in these passes.
  [[nodiscard]] LaunchEvidence Show(const TrueLaunch& launch, const PassSet& passes) const;
};

inline constexpr size_t kSummaryPasses = 2;

struct Counting {
  std::vector<PassSet> passes;  // For each launch.
  double added_s = 0;
};

// Runs the stream under the counting policy, with default budgets, on a simulated clock.
Counting Simulate(const Stream& stream, const Machine& machine);

}  // namespace ridge::test
