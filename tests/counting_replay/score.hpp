#pragma once

#include <span>

#include "counting_replay/simulation.hpp"
#include "counting_replay/streams.hpp"

namespace ridge::test {

// Shares are in percent, and weigh each launch by its time.
struct Score {
  double error = 0;     // Of the counters that launches get from their classes; at most 100 each.
  double complete = 0;  // The launches whose class has every pass.
  double summary = 0;   // Those whose class has the summary's.
  double added_s = 0;
};

// Counts the stream under the policy, and classes it as the analysis does.
Score ScoreOf(const Stream& stream, const Machine& machine);
Score MeanOf(std::span<const Score> scores);

// Hides the real readings of a fifth of the counted launches at a time, and compares them with what
// their classes then give. `complete` is the share that they give at all.
Score HeldOutScoreOf(const RecordedProfile& profile);

}  // namespace ridge::test
