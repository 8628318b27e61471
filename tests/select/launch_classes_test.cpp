// Synthetic launches of one kernel and shape. collectors/counting/replay_test.cpp has streams.

#include "store/workload/launch_classes.hpp"

#include <gmock/gmock.h>

#include "support/workload_builder.hpp"

namespace ridge {
namespace {

class LaunchClasses : public testing::Test {
 protected:
  // A pass below 0 leaves it uncounted.
  void Launch(uint64_t arguments, double duration_us, int pass = -1, double instructions = 0) {
    builder_.Launch("k", 1000 * duration_us);
    builder_.Latest().arguments_hash = arguments;
    builder_.Latest().start_ns = builder_.Latest().end_ns = 0;
    const char* counter = instructions > 0 ? "smsp__inst_executed.sum" : "SQ_WAVES";
    if (pass >= 0) builder_.Counted(pass, {{counter, instructions}});
  }

  // A letter for each launch, in the order in which the classes first occur.
  std::string Letters(const std::vector<uint64_t>& buffers = {}) {
    AssignLaunchClasses(builder_.Get(), buffers);
    std::map<uint32_t, char> letters;
    std::string text;
    for (const Dispatch& dispatch : builder_.Get().dispatches) {
      text += letters.emplace(dispatch.launch_class, 'a' + letters.size()).first->second;
    }
    EXPECT_EQ(letters.size(), builder_.Get().class_count);
    return text;
  }

  test::WorkloadBuilder builder_;
};

TEST_F(LaunchClasses, GoByDurationWithoutSentinelOrArguments) {
  int pass = 0;
  for (const double us : {100, 310, 104, 300, 97}) Launch(0, us, pass++ % 2);
  EXPECT_EQ(Letters(), "ababa");
}

TEST_F(LaunchClasses, DoNotLendCountersToOtherArguments) {
  for (int i = 0; i < 4; ++i) Launch(1, 100, i % 2, 5000);
  Launch(2, 100);
  Launch(1, 101);
  EXPECT_EQ(Letters(), "aaaaba");
}

TEST_F(LaunchClasses, KeepCompleteArgumentsApartAndPoolIncompleteTwins) {
  for (const uint64_t arguments : {1, 2}) {
    for (int pass = 0; pass < 2; ++pass) Launch(arguments, 100, pass, 5000);
  }
  Launch(3, 101, 0, 5000);
  Launch(4, 115, 0, 5000);
  EXPECT_EQ(Letters(), "aabbac");
}

TEST_F(LaunchClasses, TolerateANoisySentinel) {
  int pass = 0;
  for (const double count : {5000, 5030, 4980, 5065, 4950, 5010}) Launch(1, 100, pass++, count);
  EXPECT_EQ(Letters(), "aaaaaa");
}

// The counts are those of a cuBLAS GEMM on an H100.
TEST_F(LaunchClasses, TakeARareLongerSpinForNoise) {
  Launch(1, 27.2, 0, 2'531'688);
  for (int i = 0; i < 12; ++i) Launch(1, 27.5, i, 2'502'100 + 4 * i);
  Launch(1, 25.6);
  Launch(1, 27.5, 0, 2'800'000);
  EXPECT_EQ(Letters(), "aaaaaaaaaaaaaab");
}

TEST_F(LaunchClasses, KeepRareWorkApartWhereCountsAreExact) {
  Launch(1, 100, 0, 5100);
  for (int i = 0; i < 12; ++i) Launch(1, 100, i, 5000);
  EXPECT_EQ(Letters(), "abbbbbbbbbbbb");
}

TEST_F(LaunchClasses, DoNotChainWorkThatGrows) {
  for (int i = 0; i < 100; ++i) Launch(i, 100 + i, i % 2, 5000 + 50 * i);
  Launch(100, 200);
  const std::string letters = Letters();
  for (int i = 0; i < 90; ++i) EXPECT_NE(letters[i], letters[i + 10]);
  EXPECT_NE(letters[100], letters[99]);
}

TEST_F(LaunchClasses, FollowBuffersWhereTimesAgree) {
  for (const double count : {5000, 9000, 9000, 5000}) Launch(1, 100, 0, count);
  for (int i = 0; i < 3; ++i) Launch(1, 100);
  EXPECT_EQ(Letters({7, 8, 8, 7, 8, 7, 7}), "abbabaa");
}

TEST_F(LaunchClasses, AllowForCountingThatChangesEveryTime) {
  for (int i = 0; i < 3; ++i) Launch(1, 100, i, 5000);
  for (int i = 0; i < 5; ++i) Launch(1, 150);
  Launch(1, 400);
  EXPECT_EQ(Letters(), "aaaaaaaab");
}

TEST_F(LaunchClasses, IgnoreTheTimesOfLaunchesThatOverlap) {
  Launch(1, 100, 0, 5000);
  for (const int64_t start_ns : {1'000'000, 1'010'000, 2'000'000}) {
    Launch(1, 200);
    builder_.Latest().start_ns = start_ns;
    builder_.Latest().end_ns = start_ns + 200'000;
  }
  EXPECT_EQ(Letters(), "aaab");
}

TEST_F(LaunchClasses, DoNotGuessBetweenTwoKindsOfWorkWithoutATime) {
  Launch(1, 100, 0, 5000);
  Launch(1, 200, 0, 9000);
  for (const int64_t start_ns : {1'000'000, 1'010'000}) {
    Launch(1, 200);
    builder_.Latest().start_ns = start_ns;
    builder_.Latest().end_ns = start_ns + 200'000;
  }
  EXPECT_EQ(Letters(), "abcc");
}

TEST_F(LaunchClasses, PlaceALaunchWithPatchedCodeByItsInstructions) {
  for (const double count : {5000, 5001, 5600, 5601}) Launch(1, 100, 0, count);
  for (const double count : {5650, 5050, 9000}) {
    Launch(1, 100, 1, count);
    builder_.Latest().duration_ns = kUnknown;
  }
  EXPECT_EQ(Letters(), "aabbbac");
}

}  // namespace
}  // namespace ridge
