// When the timer samples, and the tracks that come of it. All launches and samples are synthetic.

#include <gmock/gmock.h>

#include "collect/timer/timer_schedule.hpp"
#include "collect/timer/timer_tracks.hpp"
#include "select/timer_columns.hpp"

namespace ridge::collect {
namespace {

using record::Pace;
using testing::ElementsAre;
using testing::FieldsAre;

constexpr int64_t kMs = 1'000'000;

// Plays the timer, whose bursts hold 2000 samples, for a program that keeps the GPU busy.
class Schedule : public testing::Test {
 protected:
  void Run(int64_t length_ms, uint32_t kernel, int64_t duration_ns) {
    constexpr int64_t kTickNs = 50 * kMs;
    for (const int64_t end_ns = now_ns_ + length_ms * kMs; now_ns_ < end_ns; now_ns_ += kTickNs) {
      const record::TimerOrder order = schedule_.Decide(now_ns_);
      const bool is_burst = order.pace == Pace::kBurst;
      if (order != stretch_.order || stretch_.since_ns == 0 ||
          (is_burst && now_ns_ > stretch_.until_ns + 300 * kMs)) {
        if (stretch_.until_ns == 0) stretch_.until_ns = now_ns_;
        schedule_.Follow(stretch_);
        stretch_ = {order, now_ns_, is_burst ? now_ns_ + 2000 * order.IntervalNs() : 0};
        if (is_burst) bursts_.push_back(stretch_);
      }
      schedule_.Follow(stretch_);
      for (int64_t at_ns = 0; duration_ns > 0 && at_ns < kTickNs; at_ns += 20 * duration_ns)
        schedule_.AddKernel(kernel, 0, now_ns_ + at_ns, duration_ns);
    }
  }

  int64_t now_ns_ = 1000 * kMs;
  TimerSchedule schedule_{3, now_ns_};
  TimerSchedule::Stretch stretch_;
  std::vector<TimerSchedule::Stretch> bursts_;
};

TEST_F(Schedule, WatchesUntilThereIsALoopAndThenTakesBurstsOfEachPass) {
  Run(3000, 1, 0);
  EXPECT_EQ(stretch_.order.pace, Pace::kWatch);
  Run(2500, 1, 20'000);
  EXPECT_EQ(bursts_.front().order.pass, 0);
  EXPECT_EQ(bursts_.back().order.pass, 2);
  EXPECT_EQ(stretch_.order.pace, Pace::kCoarse);
}

TEST_F(Schedule, GivesShortKernelsSeveralSamplesEach) {
  Run(1000, 1, 10'000);
  EXPECT_EQ(bursts_.at(0).order.IntervalNs(), 3000);
}

TEST_F(Schedule, TakesAnotherBurstSoonAfterANewKernel) {
  Run(20'000, 1, 20'000);
  const size_t before = bursts_.size();
  Run(1000, 1, 20'000);
  ASSERT_EQ(bursts_.size(), before);
  Run(1000, 2, 20'000);
  EXPECT_GT(bursts_.size(), before);
}

TEST_F(Schedule, WatchesAgainAfterARest) {
  Run(3000, 1, 20'000);
  Run(3000, 1, 0);
  EXPECT_EQ(stretch_.order.pace, Pace::kWatch);
}

TEST_F(Schedule, KeepsToItsAllowanceWhateverTheProgramDoes) {
  for (uint32_t kernel = 0; kernel < 600; ++kernel) Run(1000, kernel, 50'000);
  EXPECT_GT(bursts_.back().since_ns, now_ns_ - 60'000 * kMs);
  EXPECT_LT(2000 * bursts_.size(), 60'000 + 600 * 2500);
}

TEST(TimerTracks, AreMeansOverStepsWithEqualOnesJoined) {
  const record::Burst burst{
      .begin_ns = 1000,
      .counters = {std::string(kActivityCounter), "lts__t_sectors.sum", "dram__bytes_read.sum"},
      .lengths_ns = {100, 100, 100, 100},
      .values = {10'000, 0, 5000, 5000, 1, 2, 3, 4, 1000, 3000, 0, 0}};
  EXPECT_THAT(ReadingsOf(burst, 200), ElementsAre(FieldsAre("SM active", "%", 1000, 400, 50),
                                                  FieldsAre("DRAM read", "GB/s", 1000, 200, 20),
                                                  FieldsAre("DRAM read", "GB/s", 1200, 200, 0)));
}

}  // namespace
}  // namespace ridge::collect
