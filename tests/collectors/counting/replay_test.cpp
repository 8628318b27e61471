// The policy and the classifier together, on noisy streams. bench/counting.cpp scores all of them.

#include <algorithm>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "base/statistics.hpp"
#include "counting_replay/score.hpp"
#include "support/paths.hpp"

namespace ridge::test {
namespace {

Stream Synthetic(const std::string& name, uint32_t seed = 7) {
  const std::vector<Stream> streams = SyntheticStreams(seed);
  return streams.at(std::ranges::find(streams, name, &Stream::name) - streams.begin());
}

class SyntheticPattern : public testing::TestWithParam<const char*> {};

TEST_P(SyntheticPattern, GetsEveryPassAndMixesNoWork) {
  for (const BackEnd back_end : {BackEnd::kCuda, BackEnd::kCudaNoReplay}) {
    std::vector<double> complete;
    for (const uint32_t seed : {7, 8, 9}) {
      const Score score = ScoreOf(Synthetic(GetParam(), seed), {back_end});
      EXPECT_LT(score.error, 0.01);
      EXPECT_LT(score.added_s, 8);
      complete.push_back(score.complete);
    }
    // A class loses a pass if its one launch in it is an outlier and has no instruction count.
    EXPECT_GT(Median(complete), 98);
  }
}

INSTANTIATE_TEST_SUITE_P(, SyntheticPattern,
                         testing::Values("training", "128 kernels", "sizes 1% apart", "seeds",
                                         "data", "close data", "rare data", "phases", "scan",
                                         "throttled", "two streams"));

TEST(SyntheticStream, OfTrainingIsLeftAloneInItsSecondHalf) {
  const Counting counting = Simulate(Synthetic("training"), {BackEnd::kCudaNoReplay});
  const auto half = counting.passes.begin() + std::ssize(counting.passes) / 2;
  EXPECT_EQ(
      std::count_if(half, counting.passes.end(), [](const PassSet& set) { return set.any(); }), 0);
}

TEST(SyntheticStream, OfThreeTurnsHasEverySummary) {
  for (const BackEnd back_end : {BackEnd::kCuda, BackEnd::kCudaNoReplay, BackEnd::kRocm})
    EXPECT_DOUBLE_EQ(ScoreOf(Synthetic("12 kernels, 3 turns"), {back_end}).summary, 100);
}

// Without arguments, the works 1, 2 and 3 in equal times all get about 2: 100%, 0% and 33% off.
TEST(SyntheticStream, ShowsTheErrorOfWorkThatCannotBeToldApart) {
  EXPECT_NEAR(ScoreOf(Synthetic("strides"), {BackEnd::kRocm}).error, 44.4, 2);
}

TEST(RecordedStream, OfDecodingGetsPastTheSummary) {
  SKIP_WITHOUT_SHARED_DATA();
  const Score score =
      ScoreOf(StreamOfProfile(SharedPath("field/recordings/decode")), {BackEnd::kCudaNoReplay});
  EXPECT_GT(score.complete, 90);
  EXPECT_LT(score.error, 1);
}

}  // namespace
}  // namespace ridge::test
