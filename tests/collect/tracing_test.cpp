// `ridge trace` on a program with planted faults. A busy machine only makes its times longer, so
// bounds from above are loose.

#include <future>
#include <thread>

#include <gmock/gmock.h>

#include "support/paths.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using ::testing::Pair;
using Words = std::vector<std::string>;
using Counts = std::map<std::string, int>;

constexpr double kMs = 1e6;

Counts CountsOf(const Json& totals) {
  Counts counts;
  for (const Json& total : totals) counts[total.at("name")] = total.at("count");
  return counts;
}

class Tracing : public ::testing::Test {
 protected:
  [[nodiscard]] Words Command(const Words& options, const Words& scene) const {
    Words command{BuildPath("ridge"), "trace", "--output-directory", workload_};
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), {"--", program_});
    command.insert(command.end(), scene.begin(), scene.end());
    return command;
  }

  [[nodiscard]] Json Analysis(Words options = {}) const {
    options.insert(options.end(), {"-p", workload_});
    return AnalyzeAsJson(options)["workloads"][0];
  }

  Json Trace(const Words& options, const Words& scene, int status = 0) {
    std::filesystem::remove_all(workload_);
    outcome_ = RunProgram(Command(options, scene));
    EXPECT_EQ(outcome_.status, status) << outcome_.err;
    return Analysis();
  }

  TempFolder folder_;
  std::string workload_ = folder_.Path() / "trace";
  std::string program_ = BuildPath("tests/traced_program");
  Outcome outcome_;
};

TEST_F(Tracing, FindsAPlantedHotSpotAndItsCallers) {
  const Json report = Trace({"--cpu-samples"}, {"hot"});
  if (outcome_.err.find("no CPU samples") != std::string::npos) GTEST_SKIP() << outcome_.err;
  const Json& hottest = report["timeline"]["functions"].at(0);
  const Json& second = report["timeline"]["functions"].at(1);
  EXPECT_EQ(hottest["name"], "HotSpot");
  EXPECT_NEAR(hottest["self_ns"], 300 * kMs, 75 * kMs);
  EXPECT_EQ(second["name"], "WarmSpot");
  EXPECT_NEAR(second["self_ns"], 100 * kMs, 40 * kMs);
  const Words stack = hottest["stack"];
  EXPECT_EQ(stack.front(), "_start");
  EXPECT_THAT(stack, Contains("main"));
  EXPECT_EQ(stack.end()[-2], "Solve");
  EXPECT_GE(report["timeline"]["threads"].at(0)["blocked_ns"], 99 * kMs);
  EXPECT_THAT(outcome_.out, HasSubstr("HotSpot"));
}

TEST_F(Tracing, SaysWhyThereAreNoSamplesAndTracesTheRest) {
  Words command = Command({"--cpu-samples"}, {"steps", "3"});
  command.insert(command.begin(), {program_, "without-perf"});
  const Outcome outcome = RunProgram(command);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("no CPU samples"), HasSubstr("perf_event_")));
  const Json timeline = Analysis()["timeline"];
  EXPECT_FALSE(timeline.contains("sampled_ns"));
  EXPECT_EQ(CountsOf(timeline["ranges"]), (Counts{{"step #", 3}}));
}

TEST_F(Tracing, DoctorTellsInAdvanceThatThereWillBeNoSamples) {
  EXPECT_THAT(RunProgram({program_, "without-perf", BuildPath("ridge"), "doctor"}).out,
              testing::ContainsRegex("CPU samples in traces +no: .*perf_event_"));
}

TEST_F(Tracing, FindsAPlantedContendedLock) {
  const Json report = Trace({"--locks"}, {"lock"});
  const Json& waits = report["timeline"]["waits"];
  ASSERT_EQ(waits.size(), 2);
  EXPECT_EQ(waits[0]["name"], "Contend");
  EXPECT_EQ(waits[0]["kind"], "mutex");
  EXPECT_EQ(waits[0]["count"], 1);
  EXPECT_THAT(waits[0]["total_ns"].get<double>(), AllOf(Ge(120 * kMs), Le(2000 * kMs)));
  EXPECT_EQ(waits[1]["name"], "AwaitNothing");
  EXPECT_EQ(waits[1]["kind"], "condition");
  EXPECT_EQ(report["findings"].at(0)["rule"], "timeline.lock_contention");
}

TEST_F(Tracing, LetsAThreadBeCancelledInAWait) {
  Trace({"--locks"}, {"cancel"});
  EXPECT_THAT(outcome_.out, ::testing::StartsWith("cancelled\n"));
}

TEST_F(Tracing, TakesARepeatingRangeAsSteps) {
  const Json steps = Trace({}, {"steps", "9", "with a slow one"})["timeline"]["steps"];
  EXPECT_EQ(steps["name"], "step #");
  EXPECT_EQ(steps["count"], 9);
  EXPECT_THAT(steps["median_ns"].get<double>(), AllOf(Ge(9.9 * kMs), Le(200 * kMs)));
  EXPECT_GE(steps["max_ns"], 310 * kMs);
  EXPECT_GE(steps["slowest_start_ns"], 30 * kMs);
  EXPECT_THAT(outcome_.out, HasSubstr("Steps: 9 of 'step #'"));
}

TEST_F(Tracing, LosesNothingOfAShortOrKilledProgram) {
  EXPECT_EQ(CountsOf(Trace({}, {"flood", "100"})["timeline"]["ranges"]), (Counts{{"tiny", 100}}));
  const Json ranges = Trace({}, {"killed"}, 128 + SIGKILL)["timeline"]["ranges"];
  EXPECT_EQ(CountsOf(ranges), (Counts{{"closed", 1}, {"open", 1}}));
  for (const Json& range : ranges) EXPECT_EQ(range.contains("unfinished"), range["name"] == "open");
}

TEST_F(Tracing, LosesNothingOfAFloodFarLargerThanItsBuffer) {
  const Json timeline = Trace({}, {"flood", "300000"})["timeline"];
  EXPECT_EQ(CountsOf(timeline["ranges"]), (Counts{{"tiny", 300'000}}));
  EXPECT_EQ(timeline["dropped_events"], 0);
}

TEST_F(Tracing, CountsAndShowsDroppedEvents) {
  const Json timeline = Trace({}, {"unheard"})["timeline"];
  const int dropped = timeline["dropped_events"];
  EXPECT_GT(dropped, 0);
  // The others are the program's start and end, and its memory.
  EXPECT_THAT(timeline["events"].get<int>() + dropped, AllOf(Ge(200'002), Le(200'100)));
  EXPECT_THAT(outcome_.out, HasSubstr(std::to_string(dropped) + " dropped"));
}

TEST_F(Tracing, FollowsAForkedChild) {
  const Json timeline = Trace({}, {"fork"})["timeline"];
  EXPECT_EQ(timeline["processes"], 2);
  EXPECT_EQ(CountsOf(timeline["ranges"]), (Counts{{"child", 1}, {"parent", 1}}));
}

TEST_F(Tracing, JoinsTheRanksOfAJob) {
  const auto run = [&](const Words& options) {
    std::filesystem::remove_all(workload_);
    for (const std::string rank : {"2", "1", "0"}) {
      Words command = Command(options, {"flood", "1" + rank});
      command.insert(command.begin(), {"env", "RANK=" + rank, "WORLD_SIZE=3"});
      EXPECT_EQ(RunProgram(command).status, 0);
    }
  };
  run({});
  EXPECT_EQ(CountsOf(Analysis()["timeline"]["ranges"]), (Counts{{"tiny", 33}}));
  EXPECT_EQ(CountsOf(Analysis({"--rank", "2"})["timeline"]["ranges"]), (Counts{{"tiny", 12}}));
  run({"--rank", "1"});
  EXPECT_EQ(CountsOf(Analysis()["timeline"]["ranges"]), (Counts{{"tiny", 11}}));
}

TEST_F(Tracing, TracksHostMemory) {
  const Json memory = Trace({}, {"memory"})["timeline"]["counters"].at(0);
  EXPECT_EQ(memory["name"], "Host memory");
  EXPECT_GE(memory["max"].get<double>(), 200 << 20);
  const double own = 1024 * std::stod(outcome_.out);
  EXPECT_NEAR(memory["max"].get<double>(), own, own / 20);
}

TEST_F(Tracing, ObeysStartAndStopCalls) {
  const Json timeline = Trace({"--paused"}, {"start-and-stop"})["timeline"];
  EXPECT_EQ(CountsOf(timeline["ranges"]), (Counts{{"wanted", 2}}));
  EXPECT_GE(timeline["wall_ns"].get<double>() - timeline["recorded_ns"].get<double>(), 100 * kMs);
}

TEST_F(Tracing, RecordsOnlyItsWindows) {
  Json timeline = Trace({"--delay", "0.3", "--duration", "200ms"}, {"steps", "70"})["timeline"];
  EXPECT_THAT(timeline["wall_ns"].get<double>(), AllOf(Ge(100 * kMs), Le(200 * kMs)));
  timeline = Trace({"--duration", "50ms", "--trace-period", "0.2"}, {"steps", "70"})["timeline"];
  EXPECT_GE(timeline["wall_ns"], 600 * kMs);
  EXPECT_THAT(timeline["recorded_ns"].get<double>() / timeline["wall_ns"].get<double>(),
              AllOf(Ge(0.2), Le(0.34)));
}

TEST_F(Tracing, KeepsTheEndInARingBuffer) {
  const Json timeline =
      Trace({"--ring-buffer", "0.2"}, {"steps", "50", "with a slow one"})["timeline"];
  EXPECT_THAT(timeline["wall_ns"].get<double>(), AllOf(Ge(150 * kMs), Le(200 * kMs)));
  int steps = 0;
  for (const auto& [name, count] : CountsOf(timeline["ranges"])) steps += count;
  EXPECT_THAT(steps, AllOf(Ge(1), Le(21)));
}

TEST_F(Tracing, CanBeReadWhileItIsWritten) {
  const std::string signal = folder_.Path() / "stop";
  auto run = std::async(std::launch::async, [&] {
    return RunProgram(Command({}, {"linger", signal}));
  });
  Json live;
  while (run.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
    if (!std::filesystem::exists(workload_ + "/rank-0/run-0/trace.rec")) continue;
    live = Analysis();
    if (!live["timeline"]["ranges"].empty()) break;
  }
  folder_.Write("stop", "");
  ASSERT_EQ(run.get().status, 0);
  EXPECT_EQ(live["timeline"]["finished"], false);
  EXPECT_EQ(live["notes"].at(0)["code"], "partial_recording");
  EXPECT_THAT(CountsOf(live["timeline"]["ranges"]), Contains(Pair("early", 1)));
  EXPECT_FALSE(CountsOf(live["timeline"]["ranges"]).contains("late"));
  const Json whole = Analysis();
  EXPECT_THAT(CountsOf(whole["timeline"]["ranges"]), Contains(Pair("late", 1)));
  EXPECT_TRUE(whole["notes"].empty());
}

TEST_F(Tracing, AnalysesAsATimingOnlyWorkload) {
  const Json report = Trace({}, {"gpu"});
  EXPECT_EQ(CountsOf(report["kernels"]), (Counts{{"first(float*)", 3}, {"second", 2}}));
  EXPECT_EQ(report["kernels"][0]["total_ns"], 15'000);
  EXPECT_EQ(report["device"]["model"], "H100");
  EXPECT_EQ(report["timeline"]["ranges"].at(0)["gpu_ns"], 15'000);
  const Json& memory = report["timeline"]["counters"].back();
  EXPECT_EQ(memory["name"], "GPU 0 memory in use");
  EXPECT_EQ(memory["max"], 350);
  EXPECT_EQ(memory["min"], 50);
  EXPECT_EQ(Analysis({"--range", "chosen"})["dispatch_count"], 3);
}

TEST_F(Tracing, SelectsKernelsAsProfileDoes) {
  const auto kernels = [&](const Words& options) {
    return CountsOf(Trace(options, {"gpu"})["kernels"]);
  };
  EXPECT_THAT(kernels({"-k", "f.rst\\("}), ElementsAre(Pair("first(float*)", 3)));
  EXPECT_THAT(kernels({"--exclude-kernel", "first"}), ElementsAre(Pair("second", 2)));
  EXPECT_THAT(kernels({"--launches", "2-"}),
              ElementsAre(Pair("first(float*)", 2), Pair("second", 1)));
  EXPECT_THAT(kernels({"--gpu-id", "1"}), ElementsAre(Pair("second", 2)));
  EXPECT_THAT(kernels({"--range", "chosen"}), ElementsAre(Pair("first(float*)", 3)));
}

#ifdef RIDGE_HAS_NVTX
TEST_F(Tracing, HearsNvtxInAProgramThatUsesNoGpu) {
  EXPECT_EQ(CountsOf(Trace({}, {"nvtx"})["timeline"]["ranges"]),
            (Counts{{"pushed", 1}, {"whole", 1}}));
}
#endif

TEST_F(Tracing, GivesEveryReportOfAProgramThatUsesNoGpu) {
  EXPECT_FALSE(Trace({}, {"steps", "3"}).contains("device"));
  for (const std::string format : {"txt", "csv", "db"}) {
    const Outcome outcome =
        RunRidge({"analyze", "-p", workload_, "--output-format", format, "--output-name", "report"},
                 folder_.Path());
    EXPECT_EQ(outcome.status, 0) << format << outcome.err;
  }
  EXPECT_TRUE(std::filesystem::exists(folder_.Path() / "report/T.6_Ranges.csv"));
  for (const Words& needs_kernels : {Words{"check", "-p", workload_, "-p", workload_},
                                     Words{"analyze", "-p", workload_, "-k", "gemm"},
                                     Words{"explain", "l2.hit_rate", "-p", workload_}}) {
    const Outcome outcome = RunRidge(needs_kernels);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("holds no kernel launch"));
  }
}

TEST_F(Tracing, PassesOnTheStatusAndKeepsAnEarlierTrace) {
  const Words failing{"trace", "-p", workload_, "--", "sh", "-c", "exit 7"};
  EXPECT_EQ(RunRidge(failing).status, 7);
  const Outcome again = RunRidge(failing);
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.err, HasSubstr("already exists"));
  EXPECT_EQ(RunProgram(Command({"--overwrite"}, {"flood", "2"})).status, 0);
  EXPECT_EQ(CountsOf(Analysis()["timeline"]["ranges"]), (Counts{{"tiny", 2}}));
}

TEST_F(Tracing, LeavesNothingBehindWhenThereIsNothingToTrace) {
  EXPECT_EQ(RunProgram(Command({"--trace-period", "5"}, {"flood", "1"})).status, 2);
  EXPECT_EQ(RunProgram(Command({"--duration", "0"}, {"flood", "1"})).status, 2);
  EXPECT_EQ(RunRidge({"trace", "-p", workload_, "--", "./absent"}).status, 1);
  const Outcome outcome = RunProgram(Command({"--range", "absent"}, {"flood", "1"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("did nothing"));
  EXPECT_FALSE(std::filesystem::exists(workload_));
}

}  // namespace
}  // namespace ridge::test
