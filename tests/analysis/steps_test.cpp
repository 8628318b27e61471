// Steps that the program did not mark. In the synthetic streams, each letter is a kernel.

#include <random>

#include <gmock/gmock.h>

#include "analysis/program/event_placer.hpp"
#include "analysis/program/summary.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"
#include "view/export/made_timeline.hpp"

namespace ridge::test {
namespace {

using timeline::EventKind;

std::string Times(int count, const std::string& text) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

// A kernel runs for 60 ns and the next starts 40 later. '.' is 1,000 ns of idle time, '!' as much
// that counting disturbed, and a graph's nodes are in brackets.
std::shared_ptr<const timeline::Timeline> Stream(std::string_view letters) {
  MadeTimeline made;
  const uint32_t queue = made.Queue();
  const uint32_t thread = made.Thread();
  int64_t now_ns = 0;
  uint64_t flow = 0;
  uint8_t flags = 0;
  for (const char& letter : letters) {
    if (letter == '!') {
      made.builder.GetFacts().has_counters = true;
      made.Add(thread, EventKind::kPause, "", now_ns, now_ns + 1000,
               {.flags = timeline::kDisturbed});
    }
    if (flags == 0) ++flow;
    if (letter == '[' || letter == ']') {
      flags = letter == '[' ? timeline::kGraphNode : 0;
    } else if (letter == '.' || letter == '!') {
      now_ns += 1000;
    } else {
      made.Add(queue, EventKind::kKernel, {&letter, 1}, now_ns, now_ns + 60,
               {.flow = flow, .flags = flags});
      now_ns += 100;
    }
  }
  return made.Finish();
}

timeline::Steps StepsOf(std::string_view letters) {
  return timeline::Summarize(*Stream(letters)).steps.value_or(timeline::Steps());
}

uint64_t CountOf(std::string_view letters) { return StepsOf(letters).range.count; }

TEST(InferredSteps, HaveTheTimeFromOneStartToTheNext) {
  const timeline::Steps steps = StepsOf("xyz" + Times(20, "abcd.") + "w");
  EXPECT_TRUE(steps.are_inferred);
  EXPECT_EQ(steps.range.count, 20);
  EXPECT_EQ(steps.range.max_ns, 1400);
  EXPECT_EQ(steps.range.min_ns, 360);  // The last ends with its work.
  EXPECT_EQ(steps.range.gpu_ns, 20 * 4 * 60);
  EXPECT_EQ(steps.course.front().begin_ns, 300);
}

TEST(InferredSteps, BeginWithTheLoopEvenIfItsFirstKernelComesTwice) {
  EXPECT_EQ(StepsOf("xy" + Times(20, "abcccad")).course.front().begin_ns, 200);
}

TEST(InferredSteps, AreNotAModelsLayers) {
  EXPECT_EQ(CountOf(Times(30, "ef" + Times(80, "abcadb") + "ghi")), 30);
  EXPECT_EQ(CountOf(Times(5, "e" + Times(12, "abc") + "f" + Times(12, "xybz") + "gg")), 5);
  EXPECT_EQ(CountOf(Times(30, "[" + Times(12, "abc") + "]")), 30);
}

TEST(InferredSteps, AreNotThePeriodOfLoggingOrOfChangingKernels) {
  const std::string step = "abcdefghijkl";
  EXPECT_EQ(CountOf(Times(10, Times(10, step) + "z")), 100);
  EXPECT_EQ(CountOf(Times(10, step + "u" + step + "v" + step + "w")), 30);
  EXPECT_EQ(CountOf(Times(4, Times(200, step) + Times(3, "uvwxyz"))), 800);
}

TEST(InferredSteps, MayDifferInLength) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::string letters;
  for (int i = 0; i < 50; ++i) letters += "abc" + Times(14 + int(random() % 3), "def") + "g";
  EXPECT_EQ(CountOf(letters), 50);
}

TEST(InferredSteps, AreThoseOfTheMainLoopAndNotOfTuning) {
  EXPECT_EQ(CountOf(Times(900, "xy") + Times(60, "abcdefghij")), 60);
}

TEST(InferredSteps, NeedALoop) {
  EXPECT_EQ(CountOf("abcdefghijklmnopqrstuvwxyz"), 0);
  EXPECT_EQ(CountOf(Times(3, "rrg")), 0);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::string letters;
  for (int i = 0; i < 20'000; ++i) letters += static_cast<char>('a' + random() % 26);
  EXPECT_EQ(CountOf(letters), 0);
}

TEST(InferredSteps, GoOnPastWhatIsHeldInMemory) {
  const timeline::Steps steps = StepsOf(Times(70'000, "xy") + Times(50'000, "aabcdaa"));
  EXPECT_EQ(steps.range.count, 50'000);
  EXPECT_EQ(steps.range.max_ns, 700);
  EXPECT_EQ(steps.course.size(), 49);  // Of 1,024 steps each.
  EXPECT_EQ(steps.course[1].MeanNs(), 700);
}

TEST(InferredSteps, AreNotThoseOfALongWarmUpWithTheSameKernels) {
  EXPECT_EQ(CountOf(Times(66'000, "ab") + Times(3000, "x" + Times(8, "acd") + "efg")), 3000);
}

TEST(InferredSteps, GoOnAfterALongEvaluation) {
  const std::string epoch = Times(2000, "abcdefghijklmnopqrst");
  const std::string evaluation = Times(17'500, "bxyz");
  const timeline::Steps steps = StepsOf(epoch + evaluation + epoch + evaluation + epoch);
  EXPECT_EQ(steps.range.count, 6000);
  EXPECT_EQ(steps.range.max_ns, 2000);
}

TEST(InferredSteps, ThatAreCutOffAreUnfinished) {
  EXPECT_EQ(StepsOf(Times(10, "abcd") + "ab").range.unfinished, 1);
}

TEST(InferredSteps, AreFoundOnTheGpuThatHasTheLoop) {
  MadeTimeline made;
  made.Add(made.Queue(0), EventKind::kKernel, "start", 0, 10);
  const uint32_t queue = made.Queue(1);
  for (int64_t i = 1; i <= 40; ++i)
    made.Add(queue, EventKind::kKernel, i % 2 == 0 ? "a" : "b", 100 * i, 100 * i + 50);
  EXPECT_EQ(Summarize(*made.Finish()).steps.value_or(timeline::Steps()).range.count, 20);
}

TEST(InferredSteps, TellWarmUpFromTheSteadyState) {
  const timeline::Steps steps = StepsOf("a...bc" + std::string("a.bc") + Times(10, "abc"));
  EXPECT_EQ(steps.warm_up_count, 2);
  EXPECT_EQ(steps.warm_up_ns, 3300 + 1300);
  EXPECT_EQ(steps.steady_mean_ns, (9 * 300 + 260) / 10);
}

TEST(InferredSteps, HaveNoTimeWhereCountingDisturbedThem) {
  const timeline::Steps steps = StepsOf(Times(5, "abc") + "a!bc" + Times(5, "abc"));
  EXPECT_EQ(steps.range.count, 11);
  EXPECT_EQ(steps.range.unfinished, 1);
  EXPECT_EQ(steps.range.max_ns, 300);
  EXPECT_TRUE(std::isnan(steps.course[5].MeanNs()));
}

TEST(InferredSteps, NumberTheWork) {
  const auto events = Stream("xy" + Times(10, "abc") + "z");
  const timeline::Summary summary = Summarize(*events, {.lists_turns = true});
  timeline::EventPlacer placer(*events, &summary);
  std::string numbers;
  events->ForEachInOrder({}, [&](const timeline::Event& event) {
    const int32_t step = placer.Add(event).step;
    numbers += step < 0 ? "-" : std::to_string(step);
  });
  EXPECT_EQ(numbers, "--000111222333444555666777888999-");
}

TEST(MarkedSteps, WithNamesOfTheirOwnKeepTheirOrder) {
  MadeTimeline made;
  const uint32_t thread = made.Thread();
  for (int64_t i = 0; i < 100; ++i)
    made.Add(thread, EventKind::kRange, "step " + std::to_string(i), 1000 * i,
             1000 * i + (i == 0 ? 900 : 100 + i));
  const timeline::Steps steps = Summarize(*made.Finish()).steps.value_or(timeline::Steps());
  EXPECT_FALSE(steps.are_inferred);
  EXPECT_EQ(steps.warm_up_count, 1);
  ASSERT_EQ(steps.course.size(), 50);
  EXPECT_EQ(steps.course[49].MeanNs(), 198.5);
}

TEST(InferredSteps, OfRecordedPrograms) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto steps_of = [](const std::string& name) {
    return AnalyzeAsJson({"-p", SharedPath("field/recordings/" + name)})["workloads"][0]["timeline"]
        .value("steps", Json());
  };
  for (const auto& [name, count] :
       {std::pair("decode-trace", 200), {"decode-cured-trace", 200}, {"resnet-trace", 40}}) {
    const Json steps = steps_of(name);
    EXPECT_EQ(steps["count"], count) << name;
    EXPECT_EQ(steps["source"], "inferred");
    EXPECT_EQ(steps["warm_up_count"], 1);
  }
  EXPECT_TRUE(steps_of("once").is_null());
}

}  // namespace
}  // namespace ridge::test
