// Which launches are counted beside a timer, on synthetic loops.

#include "counting/focus.hpp"

#include <gmock/gmock.h>

namespace ridge::collector {
namespace {

const PassSet kTwoPasses = PassSet().set(0).set(1);

WorkKey Key(uint64_t kernel, uint64_t shape = 0) { return {kernel << 32 | shape}; }

class CountingFocus : public testing::Test {
 protected:
  void Launch(WorkKey key, double duration_us, uint64_t buffers = 0) {
    focus_.Observe(key, buffers);
    focus_.AddTime(key, 1000 * duration_us);
  }

  // Kernel N takes the Nth time.
  void Loop(int turns, const std::vector<double>& durations_us) {
    for (int turn = 0; turn < turns; ++turn) {
      for (size_t i = 0; i < durations_us.size(); ++i) Launch(Key(i), durations_us[i]);
    }
  }

  [[nodiscard]] std::vector<int> Targets() const {
    std::vector<int> kernels;
    for (int kernel = 0; kernel < 10; ++kernel) {
      if (focus_.Wanted(Key(kernel)).any()) kernels.push_back(kernel);
    }
    return kernels;
  }

  Focus focus_;
};

TEST_F(CountingFocus, WaitsWhileTheProgramFillsFreshBuffers) {
  for (uint64_t buffer = 0; buffer < 500; ++buffer) Launch(Key(0), 10, buffer);
  EXPECT_FALSE(focus_.IsDue());
  Loop(10, {10});
  EXPECT_TRUE(focus_.IsDue());
  focus_.NoteTuning();
  EXPECT_FALSE(focus_.IsDue());
}

TEST_F(CountingFocus, ChoosesTheTopFiveAndThoseThatComeClose) {
  Loop(20, {100, 5, 90, 80, 70, 60, 50, 20});
  focus_.Choose(kTwoPasses, 0);
  EXPECT_THAT(Targets(), testing::ElementsAre(0, 2, 3, 4, 5, 6));
}

TEST_F(CountingFocus, StartsNoOtherRoundForARunnerUp) {
  Loop(20, {100, 90, 80, 70, 60, 5});
  focus_.Choose(kTwoPasses, 0);
  for (const int kernel : Targets()) focus_.AddCounted(Key(kernel), kTwoPasses);
  EXPECT_FALSE(focus_.IsInRound());
  Loop(200, {100, 90, 80, 70, 60, 55});
  focus_.Choose(kTwoPasses, 0);
  EXPECT_FALSE(focus_.IsInRound());
  Loop(200, {100, 90, 80, 70, 60, 500});
  focus_.Choose(kTwoPasses, 0);
  EXPECT_THAT(Targets(), testing::ElementsAre(5));
}

TEST_F(CountingFocus, TakesTheHeaviestShapeAndOthersOnlyIfThereIsRoom) {
  for (int turn = 0; turn < 20; ++turn) {
    Launch(Key(0, 1), 10);
    Launch(Key(0, 2), 100);
  }
  focus_.Choose(kTwoPasses, 1);
  EXPECT_TRUE(focus_.Wanted(Key(0, 1)).none());
  EXPECT_EQ(focus_.Wanted(Key(0, 2)), kTwoPasses);
  focus_.EndRound();
  focus_.Choose(kTwoPasses, 2);
  EXPECT_EQ(focus_.Wanted(Key(0, 1)), kTwoPasses);
}

TEST_F(CountingFocus, TakesAnyShapeOfAKernelThatKeepsBringingNewOnes) {
  for (uint64_t turn = 0; turn < 300; ++turn) Launch(Key(0, turn / 3), 10);
  focus_.Choose(kTwoPasses, 0);
  EXPECT_EQ(focus_.Wanted(Key(0, 9999)), kTwoPasses);
}

TEST_F(CountingFocus, ExpectsATargetOneTurnAfterItsLastLaunch) {
  Loop(20, {100, 0.001, 0.001, 0.001});
  focus_.Choose(kTwoPasses, 0);
  Launch(Key(0), 100);
  EXPECT_FALSE(focus_.IsWantedWithin(0, 3));
  EXPECT_TRUE(focus_.IsWantedWithin(0, 4));
}

TEST_F(CountingFocus, GivesUpOnTargetsThatStopComing) {
  Loop(20, {100});
  focus_.Choose(kTwoPasses, 0);
  for (int i = 0; i < 100; ++i) Launch(Key(9), 10);
  EXPECT_FALSE(focus_.IsInRound());
}

}  // namespace
}  // namespace ridge::collector
