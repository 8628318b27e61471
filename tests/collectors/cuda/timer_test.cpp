// The real launcher, timer and collector, on a scripted GPU that has a timer.

#include <set>

#include "collectors/cuda/scripted_machine.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class WithTimer : public ScriptedMachine {
 protected:
  WithTimer() { has_timer_ = true; }

  [[nodiscard]] Json Report(const std::string& name = "w") const {
    return AnalyzeAsJson({"-p", Path(name), "--all"})["workloads"][0];
  }

  [[nodiscard]] Json KernelNamed(const std::string& name) const {
    const Json report = Report();
    for (const Json& kernel : report["kernels"]) {
      if (kernel["name"] == name) return kernel;
    }
    throw Error("there is no kernel {}", name);
  }

  void ExpectSampledStream(const std::string& name = "stream") const {
    const Json kernel = KernelNamed(name);
    EXPECT_NEAR(Avg(kernel, "dram.utilization"), 80, 3);
    EXPECT_NEAR(Avg(kernel, "issue.utilization"), 10, 3);
    EXPECT_EQ(Metric(kernel, "dram.utilization")["estimate"]["method"], "timer");
    EXPECT_EQ(kernel["bottleneck"]["limit"], "memory");
  }
};

std::set<std::string> CountedKernels(const Workload& workload) {
  std::set<std::string> names;
  for (const Pass& pass : workload.passes) {
    if (pass.IsFromTimer()) continue;
    for (const DispatchIndex i : pass.dispatches)
      names.insert(workload.kernels[workload.dispatches[i].kernel].name);
  }
  return names;
}

constexpr const char* kLoop = "repeat:400 stream=100 cupy_math=50 sync )";

TEST_F(WithTimer, APassiveProfileCountsNothingAndStillFindsTheLimits) {
  const Workload workload = Profile("--passive", kLoop);
  EXPECT_THAT(CountedKernels(workload), IsEmpty());
  EXPECT_THAT(workload.dispatches, Each(testing::Field(&Dispatch::disturbed, false)));
  ExpectSampledStream();
  EXPECT_NEAR(Avg(KernelNamed("stream"), "l2.fabric.read_bytes"), 2e9, 0.03 * 2e9);
  EXPECT_NEAR(Avg(KernelNamed("cupy_math"), "issue.utilization"), 90, 3);
  EXPECT_EQ(Metric(KernelNamed("stream"), "ops.vector.fp32")["missing"], "not_collected");
  EXPECT_THAT(Shell("ridge analyze -p w -b 11").out, HasSubstr("The timer cannot read"));
}

TEST_F(WithTimer, CoversAProgramOfOneLaunch) {
  Profile("--passive", "stream=300 sync");
  ExpectSampledStream();
}

TEST_F(WithTimer, CoversAShortLoopThatComesWhileItIsCatchingUp) {
  const Outcome outcome =
      Shell("SCRIPTED_GPU=slow " + Command("--passive",
                                           "cupy_a=1 cupy_b=1 cupy_c=1 cupy_d=1 sync sleep:260 "
                                           "repeat:20 cupy_stream=100 sync )"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  ExpectSampledStream("cupy_stream");
}

TEST_F(WithTimer, CoversAGraph) {
  EXPECT_THAT(CountedKernels(Profile("", "graph:300 stream=100 math=50 ) sync")), IsEmpty());
  ExpectSampledStream();
}

TEST_F(WithTimer, CountsTheTopFiveKernelsOfAModelAndDoesNotAskForAnotherRun) {
  const Workload workload =
      Profile("",
              "repeat:10 upload:8 ) repeat:60 cupy_a=100 cupy_b=90 cupy_stream=80 cupy_d=70 "
              "cupy_e=60 cupy_rest=1 sync )");
  for (const char* name : {"cupy_a", "cupy_b", "cupy_stream", "cupy_d", "cupy_e"})
    EXPECT_THAT(CountedKernels(workload), Contains(name));
  EXPECT_EQ(Avg(KernelNamed("cupy_e"), "ops.matrix.bf16"), 7 * 60);
  EXPECT_LT(std::ranges::count_if(workload.dispatches, &Dispatch::disturbed), 60);
  ExpectSampledStream("cupy_stream");
  EXPECT_THAT(last_.err, Not(HasSubstr("--resume")));
  EXPECT_THAT(workload.notes, IsEmpty());
}

TEST_F(WithTimer, ScalesTheCountsOfShapesThatNeverRepeat) {
  std::string script = "repeat:10 upload:8 )";
  double work = 0;
  for (int step = 100; step < 400; ++step) {
    script += Format(" blocks:{0} cupy_stream={0} blocks:8 repeat:8 cupy_rest=1 ) sync", step);
    work += step / 300.0;
  }
  Profile("", script);
  const Json operations = Metric(KernelNamed("cupy_stream"), "ops.matrix.bf16");
  EXPECT_NEAR(operations["values"]["avg"], 7 * work, 0.03 * 7 * work);
  EXPECT_EQ(operations["estimate"]["scaled"], true);
  EXPECT_GT(operations["estimate"]["time_coverage"], 0.95);
}

TEST_F(WithTimer, ABenchmarkOfOneLaunchStillGetsEveryPass) {
  Profile("-V", "copy=3 sync");
  EXPECT_THAT(last_.err, HasSubstr("100.00% of GPU time has every pass"));
}

TEST_F(WithTimer, OptionsGetAllThatTheyAskFor) {
  for (const char* option :
       {"-k cupy", "-b 11", "--counting-budget 30", "--launches 1-", "--single-run"}) {
    Profile(Format("-V --overwrite {}", option), "repeat:300 cupy_a=100 cupy_rest=1 sync )");
    EXPECT_THAT(last_.err, HasSubstr("100.00% of GPU time has every pass")) << option;
  }
}

TEST_F(WithTimer, ResumeAddsThePassesThatTheDefaultLeftOut) {
  Profile("", kLoop);
  Profile("-V --resume", kLoop);
  EXPECT_THAT(last_.err, HasSubstr("100.00% of GPU time has every pass"));
}

TEST_F(WithTimer, ResumeSaysHowToCountAfterAPassiveProfile) {
  Profile("--passive", kLoop);
  Profile("--resume", kLoop);
  EXPECT_THAT(last_.err, HasSubstr("--append adds counters"));
  EXPECT_THAT(CountedKernels(Profile("--append", kLoop)), Contains("stream"));
}

TEST_F(WithTimer, PassiveRefusesOptionsThatCount) {
  const Outcome outcome = Try("--passive -b 2", kLoop);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--passive"));
}

TEST_F(WithTimer, PutsTracksOnTheTimeline) {
  Profile("--passive", kLoop);
  std::map<std::string, double> highest;
  const Json report = Report();
  for (const Json& track : report["timeline"]["counters"]) highest[track["name"]] = track["max"];
  EXPECT_NEAR(highest["GPU 0 SM active"], 100, 0.2);
  EXPECT_NEAR(highest["GPU 0 DRAM read"], 2000, 300);
}

TEST_F(WithTimer, ExplainNamesTheTimer) {
  Profile("--passive", kLoop);
  const std::string text = Shell("ridge explain dram.utilization -p w -k stream").out;
  EXPECT_THAT(text, HasSubstr("timer pass 1"));
  EXPECT_THAT(text, HasSubstr("timer samples of"));
}

TEST_F(WithTimer, AMergeKeepsTheFiguresAndTheirMethod) {
  Profile("--passive", kLoop);
  ASSERT_EQ(Shell("cp -r w again && ridge merge w again -o merged").status, 0);
  const Json merged = Metric(Report("merged")["kernels"][0], "dram.utilization");
  EXPECT_NEAR(merged["values"]["avg"], Avg(Report()["kernels"][0], "dram.utilization"), 1e-9);
  EXPECT_EQ(merged["estimate"]["method"], "timer");
}

TEST_F(WithTimer, WithoutTheCountersTimesRemainWithANote) {
  for (const auto& [mode, code] : {std::pair("denied", "counters_unavailable"),
                                   {"busy", "counters_busy"},
                                   {"crashing", "lost_samples"}}) {
    const Outcome outcome =
        Shell(Format("SCRIPTED_GPU={} {}", mode, Command("--overwrite --passive", kLoop)));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(NoteCodes(Read()), ElementsAre(code)) << mode;
    EXPECT_EQ(KernelNamed("stream")["median_ns"], 1e6);
  }
}

TEST_F(WithTimer, OneOfTwoRanksSamplesAndTheOtherSaysSo) {
  const Outcome outcome = Shell(Format(
      "export OMPI_COMM_WORLD_SIZE=2 OMPI_MCA_ess_base_jobid=1; "
      "OMPI_COMM_WORLD_RANK=0 {} & until grep -qs . w/rank-0/*/samples.rec; do sleep 0.1; done; "
      "OMPI_COMM_WORLD_RANK=1 {}; wait",
      Command("--passive", "repeat:600 stream=300 sync )"), Command("--passive", "math=1 sync")));
  EXPECT_THAT(NoteCodes(Read()), Contains("counters_busy")) << outcome.err;
  ExpectSampledStream();
}

TEST_F(WithTimer, MakesWayForAnotherRidgeWhileItsProgramIsIdle) {
  const Outcome outcome =
      Shell(Format("ridge profile --passive -d idle -- scripted_program math=1 sync sleep:4000 & "
                   "sleep 1.5; {}; wait",
                   Command("--passive", kLoop)));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  ExpectSampledStream();
}

TEST_F(WithTimer, LaunchesThatAFilterLeftOutDoNotMakeTheOthersShared) {
  EXPECT_THAT(Profile("--passive -k stream", kLoop).notes, IsEmpty());
  ExpectSampledStream();
  EXPECT_FALSE(Metric(KernelNamed("stream"), "dram.utilization")["estimate"].contains("shared"));
}

TEST_F(WithTimer, ASlightlyLongerRerunKeepsTheSamples) {
  Profile("--passive", kLoop);
  Profile("--append -b ops.vector.fp32", std::string(kLoop) + " stream=100 sync");
  EXPECT_TRUE(std::ranges::any_of(Read().passes, &Pass::IsFromTimer));
}

TEST_F(WithTimer, TheTimerEndsWithAKilledLauncher) {
  const Outcome outcome =
      Shell(Format("{} & sleep 1; kill -9 $!; flock -w 20 $SCRIPTED_TIMER echo free",
                   Command("--passive", "stream=1 sleep:2000")));
  EXPECT_THAT(outcome.out, HasSubstr("free"));
}

}  // namespace
}  // namespace ridge::test
