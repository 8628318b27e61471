// `ridge check` on synthetic runs with hand-worked answers. Times are in microseconds.
#include <gmock/gmock.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"
#include "support/synthetic_run.hpp"
#include "support/synthetic_trace.hpp"

namespace ridge::test {
namespace {
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Kind = SyntheticRun::Kind;
using Body = std::vector<SyntheticRun::Launch>;
using Words = std::vector<std::string>;

SyntheticRun Loop(int turns, const Body& body) { return SyntheticRun().Loop(turns, body); }

struct Checked : Outcome {
  Json comparison;
};

class WholeRun : public testing::Test {
 protected:
  // The last run is the new one.
  Checked Check(std::vector<SyntheticRun> runs, Words options = {}) {
    options.insert(options.begin(), "check");
    for (SyntheticRun& run : runs) {
      const auto place = folder_.Path() / Format("run{}", ++written_);
      options.insert(options.end(), {"-p", run.Jitter(jitter_, written_).Write(kind_, place)});
    }
    Checked checked{RunRidge(options)};
    options.insert(options.end(), {"--output-format", "json", "--output-name", "-"});
    const Outcome as_json = RunRidge(options);
    EXPECT_EQ(as_json.status, checked.status);
    if (!as_json.out.empty()) checked.comparison = Json::parse(as_json.out)["comparisons"].at(0);
    return checked;
  }

  TempFolder folder_;
  Kind kind_ = Kind::kProfile;
  double jitter_ = 0;
  uint32_t written_ = 0;
};

class AnyInput : public WholeRun, public testing::WithParamInterface<std::tuple<Kind, bool>> {
 protected:
  AnyInput() {
    kind_ = std::get<Kind>(GetParam());
    jitter_ = std::get<bool>(GetParam()) ? 0.04 : 0;
  }

  // `parts` are all that the account holds, but for what the jitter adds.
  void ExpectAccount(const Checked& checked, double baseline_us, double current_us,
                     std::map<std::string, double> parts) const {
    const Json& total = checked.comparison["total"];
    const double tolerance_ns = 1 + 1000 * std::max(baseline_us, current_us) * jitter_ / 3;
    EXPECT_NEAR(total["baseline_ns"], 1000 * baseline_us, tolerance_ns);
    EXPECT_NEAR(total["current_ns"], 1000 * current_us, tolerance_ns);
    double sum_ns = 0;
    for (const Json& part : checked.comparison["account"]) {
      EXPECT_NEAR(part["ns"], 1000 * parts[part["reason"]], tolerance_ns) << part["reason"];
      parts.erase(part["reason"].get<std::string>());
      sum_ns += part["ns"].get<double>();
    }
    EXPECT_THAT(parts, testing::IsEmpty());
    EXPECT_NEAR(sum_ns, total["current_ns"].get<double>() - total["baseline_ns"].get<double>(), 1);
  }
};

std::string NameOfInput(const testing::TestParamInfo<AnyInput::ParamType>& input) {
  const Words kinds{"Profile", "TorchTrace", "RocprofCsv"};
  return kinds[size_t(std::get<Kind>(input.param))] +
         (std::get<bool>(input.param) ? "WithNoise" : "");
}

INSTANTIATE_TEST_SUITE_P(Check, AnyInput,
                         testing::Combine(testing::Values(Kind::kProfile, Kind::kTorchTrace,
                                                          Kind::kRocprofCsv),
                                          testing::Bool()),
                         NameOfInput);

TEST_P(AnyInput, ANewKernelThatTriplesTheTimeFails) {
  const Checked checked = Check({Loop(50, {{"a", 100}}), Loop(50, {{"a", 100}, {"extra", 200}})});
  EXPECT_EQ(checked.status, 3);
  ExpectAccount(checked, 5000, 15000, {{"new", 10000}});
  const Json speedup = checked.comparison["total"]["speedup"];
  EXPECT_LE(speedup["low"], 1.001 / 3);
  EXPECT_GE(speedup["high"], 0.999 / 3);
  EXPECT_LT(speedup["high"], 0.35);
}

TEST_P(AnyInput, AKernelLaunchedTwiceAsOftenFails) {
  const Checked checked =
      Check({Loop(50, {{"a", 100}, {"b", 60}}), Loop(50, {{"a", 100}, {"a", 100}, {"b", 60}})});
  EXPECT_EQ(checked.status, 3);
  ExpectAccount(checked, 8000, 13000, {{"more_often", 5000}});
  EXPECT_THAT(checked.out, HasSubstr("more often: a (50 to 100 launches)"));
}

TEST_P(AnyInput, AKernelSplitIntoTwoSlowerOnesFails) {
  const Checked checked = Check({Loop(50, {{"whole", 100}}), Loop(50, {{"x", 80}, {"y", 70}})});
  EXPECT_EQ(checked.status, 3);
  ExpectAccount(checked, 5000, 7500, {{"new", 7500}, {"gone", -5000}});
}

TEST_P(AnyInput, EveryFourthLaunchTenTimesSlowerFails) {
  for (const int turns : {3, 25}) {
    const Checked checked = Check({Loop(4 * turns, {{"a", 100}}),
                                   Loop(turns, {{"a", 1000}, {"a", 100}, {"a", 100}, {"a", 100}})});
    EXPECT_EQ(checked.status, 3);
    EXPECT_EQ(checked.comparison["kernels"][0]["verdict"], "slower");
    if (turns == 25) ExpectAccount(checked, 10000, 32500, {{"slower", 22500}});
  }
}

TEST_P(AnyInput, TwoKernelsRenamedAndOneSlowerFails) {
  const Checked checked =
      Check({Loop(50, {{"a", 100}, {"b", 60}}), Loop(50, {{"a2", 100}, {"b2", 96}})});
  EXPECT_EQ(checked.status, 3);
  ExpectAccount(checked, 8000, 9800, {{"new", 9800}, {"gone", -8000}});
}

TEST_P(AnyInput, ManySmallKernelsEachSlowerFail) {
  Body before;
  Body after;
  for (int i = 0; i < 125; ++i) {
    before.push_back({Format("k{}", i), 10});
    after.push_back({Format("k{}", i), 16});
  }
  for (const int turns : {1, 10}) {
    const Checked checked = Check({Loop(turns, before), Loop(turns, after)});
    EXPECT_EQ(checked.status, 3);
    ExpectAccount(checked, 1250 * turns, 2000 * turns, {{"slower", 750 * turns}});
  }
}

TEST_P(AnyInput, AGoodFusionPasses) {
  const Checked checked = Check({Loop(50, {{"a", 60}, {"b", 40}}), Loop(50, {{"fused", 80}})});
  EXPECT_EQ(checked.status, 0);
  EXPECT_EQ(checked.comparison["verdict"], "faster");
  ExpectAccount(checked, 5000, 4000, {{"new", 4000}, {"gone", -5000}});
}

TEST_P(AnyInput, AFusionIntoAKernelThatKeepsItsNamePasses) {
  const Checked checked = Check({Loop(50, {{"a", 60}, {"b", 40}}), Loop(50, {{"a", 80}})});
  EXPECT_EQ(checked.status, 0);
  ExpectAccount(checked, 5000, 4000, {{"slower", 1000}, {"gone", -2000}});
}

TEST_P(AnyInput, ADoubledBatchInHalfTheLaunchesPasses) {
  // The GEMM is persistent: its grid does not follow the batch.
  const Checked checked = Check({Loop(100, {{"relu", 50, 100}, {"gemm", 100, 132}}),
                                 Loop(50, {{"relu", 98, 200}, {"gemm", 200, 132}})});
  EXPECT_EQ(checked.status, 0);
  EXPECT_EQ(checked.comparison["verdict"], "same");
  ExpectAccount(checked, 15000, 14900,
                {{"other_launches", -100}, {"slower", 5000}, {"less_often", -5000}});
  EXPECT_EQ(Check({Loop(100, {{"relu", 2, 100}, {"gemm", 100, 132}}),
                   Loop(50, {{"relu", 4, 200}, {"gemm", 200, 132}})})
                .status,
            0);
  EXPECT_EQ(Check({Loop(100, {{"a", 50, 100}}), Loop(50, {{"a", 120, 200}})}).status, 3);
}

TEST_P(AnyInput, ALongerRunIsJudgedPerRepetition) {
  const auto run = [](int turns, double b_us) {
    return Loop(1, {{"init", 3000}}).Loop(turns, {{"a", 100}, {"b", b_us}}).Loop(1, {{"sum", 500}});
  };
  const Checked longer = Check({run(50, 60), run(100, 60)});
  EXPECT_EQ(longer.status, 0);
  EXPECT_EQ(longer.comparison["total"]["verdict"], "same");
  EXPECT_EQ(longer.comparison["total"]["repetitions"], 2);
  ExpectAccount(longer, 11500, 19500, {{"repetitions", 8000}});

  const Checked shorter = Check({run(100, 60), run(50, 120)});
  EXPECT_EQ(shorter.status, 3);
  EXPECT_NEAR(shorter.comparison["total"]["speedup"]["value"], 19500.0 / 25500, 1e-9 + jitter_ / 2);
}

TEST_P(AnyInput, ALikeKernelThatIsSlowerFailsUnlessTheTotalIsFaster) {
  const SyntheticRun before = Loop(50, {{"a", 100}, {"b", 100}});
  const Checked even = Check({before, Loop(50, {{"a", 120}, {"b", 80}})});
  EXPECT_EQ(even.status, 3);
  EXPECT_EQ(even.comparison["total"]["verdict"], "same");
  ExpectAccount(even, 10000, 10000, {{"slower", 1000}, {"faster", -1000}});
  EXPECT_THAT(even.out, HasSubstr("With the same name and shape: a is 1."));
  EXPECT_EQ(Check({before, Loop(50, {{"a", 120}, {"b", 50}})}).status, 0);
  EXPECT_EQ(Check({before, Loop(50, {{"a", 120, 200}, {"b", 80}})}).status, 0);
}

TEST_P(AnyInput, SlowFirstLaunchesNeitherFailARunNorHideARegression) {
  const auto run = [](double first_us, int turns, const Body& body) {
    return Loop(1, {{"a", first_us}}).Loop(turns, body);
  };
  const Checked colder = Check({run(1100, 99, {{"a", 100}}), run(5100, 99, {{"a", 100}})});
  EXPECT_EQ(colder.status, 0);
  ExpectAccount(colder, 11000, 15000, {{"warm_up", 4000}});
  EXPECT_EQ(Check({run(5100, 199, {{"a", 100}}), run(5100, 99, {{"a", 100}})}).status, 0);
  EXPECT_EQ(Check({run(5100, 99, {{"a", 100}}), run(5100, 99, {{"a", 100}, {"b", 15}})}).status, 3);
}

TEST_F(WholeRun, OpensWithTheTotalsAndAccountsForTheDifference) {
  const Checked checked = Check({Loop(10, {{"a", 100}, {"b", 100}, {"old", 50}}),
                                 Loop(10, {{"a", 150}, {"b", 100}, {"b", 100}, {"young", 150}})});
  EXPECT_THAT(
      checked.out,
      StartsWith("Slower: GPU time went from 2.50 ms to 5.00 ms, +100.0% (+100.0% to +100.0%).\n"
                 "+500 us slower: a\n"
                 "+1.00 ms more often: b (10 to 20 launches)\n"
                 "+1.50 ms new: young\n"
                 "-500 us gone: old\n\n"));
}

TEST_F(WholeRun, TheIntervalIsStudents) {
  // The new kernel's sum, 400 of 800, has a standard error of 2 * 20 / sqrt(3), and t is 3.18.
  const Checked checked =
      Check({Loop(4, {{"a", 100}}), Loop(2, {{"a", 100}, {"b", 90}, {"a", 100}, {"b", 110}})});
  const double reach = 3.18 * 40 / std::sqrt(3) / 800;
  EXPECT_NEAR(checked.comparison["total"]["speedup"]["low"], 0.5 / std::exp(reach), 0.002);
  EXPECT_NEAR(checked.comparison["total"]["speedup"]["high"], 0.5 * std::exp(reach), 0.002);
}

TEST_F(WholeRun, TellsALongerRunFromMoreWorkInEachTurn) {
  const auto repetitions = [&](const SyntheticRun& before, const SyntheticRun& after) {
    return Check({before, after}).comparison["total"]["repetitions"].get<double>();
  };
  EXPECT_EQ(repetitions(Loop(30, {{"a", 100}}), Loop(90, {{"a", 100}})), 3);
  // One loop after another, of which one is longer.
  EXPECT_EQ(repetitions(Loop(30, {{"a", 100}}).Loop(30, {{"b", 1}}),
                        Loop(60, {{"a", 100}}).Loop(30, {{"b", 1}})),
            1);
  EXPECT_EQ(repetitions(Loop(10, {{"b", 1000}}).Loop(100, {{"a", 100}}),
                        Loop(10, {{"b", 1000}}).Loop(200, {{"a", 100}})),
            1);
  EXPECT_EQ(repetitions(Loop(200, {{"a", 100}}).Loop(50, {{"b", 20}}),
                        Loop(400, {{"a", 100}}).Loop(50, {{"b", 20}})),
            1);
  // A short loop after a few launches of set-up, or of one of its own kernels.
  const auto after = [](const Body& start, int turns) {
    return Loop(1, start).Loop(turns, {{"a", 100}, {"b", 150}});
  };
  for (const Body& start : {Body(3, {"fill", 20}), Body(2, {"a", 100})})
    EXPECT_EQ(repetitions(after(start, 5), after(start, 10)), 2);
  // A slight kernel marks the turns.
  EXPECT_EQ(repetitions(Loop(5, Loop(20, {{"a", 100}}).Loop(1, {{"b", 1}}).launches),
                        Loop(5, Loop(40, {{"a", 100}}).Loop(1, {{"b", 1}}).launches)),
            1);
  // One kernel is also launched in a warm-up.
  EXPECT_EQ(repetitions(Loop(5, {{"b", 50}}).Loop(100, {{"a", 100}, {"b", 50}}),
                        Loop(5, {{"b", 50}}).Loop(200, {{"a", 100}, {"b", 50}})),
            2);
  EXPECT_EQ(
      repetitions(Loop(50, {{"a", 100}, {"b", 50}}), Loop(100, {{"a", 100}, {"b", 50}, {"b", 50}})),
      1);
  const auto decode = [](int turns) {
    SyntheticRun run;
    for (int i = 0; i < turns; ++i) run.Loop(1, {{"gemm", 100}, {"attention", 50, 1 + i / 4}});
    return run;
  };
  EXPECT_EQ(repetitions(decode(80), decode(40)), 0.5);
  SyntheticRun job = Loop(2, {{"init", 500}}).Loop(30, {{"a", 100}});
  SyntheticRun longer_job = Loop(2, {{"init", 500}}).Loop(60, {{"a", 100}});
  job.ranks = longer_job.ranks = 4;
  EXPECT_EQ(repetitions(job, longer_job), 2);
}

TEST_F(WholeRun, ArgumentsTellADoubledBatchFromAShorterRun) {
  const SyntheticRun before = Loop(100, {{"a", 100, 132, 1}});
  EXPECT_EQ(Check({before, Loop(50, {{"a", 200, 132, 2}})}).status, 0);
  EXPECT_EQ(Check({before, Loop(50, {{"a", 200, 132, 1}})}).status, 3);
  EXPECT_EQ(Check({before, Loop(50, {{"a", 110, 132, 2}})}).status, 3);
}

TEST_F(WholeRun, WithoutShapesTheTimesTellADoubledBatchFromAShorterRun) {
  kind_ = Kind::kTorchTrace;
  const auto run = [](int turns, double a_us, double b_us) {
    return Loop(turns, {{"a", a_us, 0}, {"b", b_us, 0}});
  };
  const Checked doubled = Check({run(100, 100, 50), run(50, 200, 100)});
  EXPECT_EQ(doubled.status, 0);
  EXPECT_THAT(doubled.comparison["notes"].dump(), HasSubstr("taken for a larger batch"));
  EXPECT_EQ(Check({run(100, 100, 50), run(50, 220, 110)}).status, 3);
  EXPECT_EQ(Check({run(100, 100, 50), run(50, 150, 75)}).status, 3);
  EXPECT_EQ(Check({run(100, 100, 50), run(50, 250, 50)}).status, 3);
}

TEST_F(WholeRun, AmongManyNoisyKernelsOneMustStandOutFurther) {
  // Its launches of 90 to 100 became 105 to 115, or 135 to 145.
  const auto run = [](double median_us, int others) {
    SyntheticRun made = Loop(1, {{"a", median_us - 5}, {"a", median_us}, {"a", median_us + 5}});
    for (int i = 0; i < others; ++i) made.Loop(3, {{Format("k{}", i), 2000.0 / others}});
    return made;
  };
  EXPECT_EQ(Check({run(95, 1), run(110, 1)}).status, 3);
  EXPECT_EQ(Check({run(95, 40), run(110, 40)}).status, 0);
  EXPECT_EQ(Check({run(95, 40), run(140, 40)}).status, 3);
}

TEST_F(WholeRun, JudgesWhatIsSelected) {
  const SyntheticRun before = Loop(50, {{"aa", 100}, {"bb", 60}});
  const SyntheticRun twice = Loop(50, {{"aa", 100}, {"aa", 100}, {"bb", 60}});
  const Checked other = Check({before, twice}, {"-k", "bb"});
  EXPECT_EQ(other.status, 0);
  EXPECT_EQ(other.comparison["total"]["current_ns"], 3'000'000);
  EXPECT_EQ(Check({before, twice}, {"-k", "aa"}).status, 3);
  EXPECT_EQ(Check({before, Loop(100, {{"aa", 100}, {"bb", 60}})}, {"-k", "aa"}).status, 0);
}

TEST_F(WholeRun, OneShapeOfAKernelMayBeTheSlowerOne) {
  const Checked checked =
      Check({Loop(20, {{"a", 100, 1}, {"a", 100, 2}}), Loop(20, {{"a", 80, 1}, {"a", 120, 2}})});
  EXPECT_EQ(checked.status, 3);
  EXPECT_THAT(checked.out, HasSubstr("a is 1.20x slower on a grid of 512 work-items"));
}

TEST_F(WholeRun, AnotherMixOfSizesChangesTheTotalButNotTheKernel) {
  const SyntheticRun::Launch small{"a", 100, 1};
  const SyntheticRun both = Loop(10, {small, {"a", 400, 4}});
  const Checked without_large = Check({both, Loop(20, {small})});
  EXPECT_EQ(without_large.comparison["verdict"], "faster");
  EXPECT_THAT(without_large.out,
              HasSubstr("a is the same (250 us to 100 us in another mix of sizes"));
  EXPECT_THAT(Check({both, Loop(30, {small})}).out,
              HasSubstr("-2.00 ms less often: a (another mix of shapes)"));
}

TEST_F(WholeRun, OneStrayLaunchIsNoRegressionButALargeOneIsNoPass) {
  const auto run = [](double stray_us) {
    return Loop(50, {{"a", 100}}).Loop(1, {{"a", stray_us}}).Loop(49, {{"a", 100}});
  };
  EXPECT_EQ(Check({run(100), run(2000)}).status, 0);
  const Checked doubled = Check({run(100), run(10'000)});
  EXPECT_EQ(doubled.status, 1);
  EXPECT_EQ(Check({run(100), Loop(10, {{"a", 1000}}).Loop(90, {{"a", 100}})}).status, 3);
  EXPECT_THAT(doubled.err, HasSubstr("a few launches make the difference"));
}

TEST_F(WholeRun, KernelsLaunchedOnceCanFailARunButHardlyPassIt) {
  const SyntheticRun before = Loop(1, {{"a", 100}, {"b", 200}, {"c", 300}});
  EXPECT_EQ(Check({before, Loop(1, {{"a", 100}, {"b", 200}, {"c", 900}})}).status, 3);
  EXPECT_EQ(Check({before, before}).status, 1);
}

TEST_F(WholeRun, APairWithTwoNamesSaysBoth) {
  const Checked checked = Check({Loop(10, {{"quick", 100}}), Loop(10, {{"tardy", 160}})});
  EXPECT_EQ(checked.status, 3);
  EXPECT_THAT(checked.out, HasSubstr("tardy is 1.60x slower than quick"));
  EXPECT_THAT(Check({Loop(10, {{"void k<1>()", 160}}), Loop(10, {{"void k<2>()", 100}})}).out,
              HasSubstr("k<2> is 1.60x faster than k<1>"));
}

TEST_F(WholeRun, SeveralBaselinesGiveTheNoiseBetweenRuns) {
  const auto run = [](double us) { return Loop(20, {{"a", us}}); };
  EXPECT_EQ(Check({run(100), run(112)}).status, 3);
  EXPECT_EQ(Check({run(100), run(100.5), run(99.5), run(112)}).status, 3);

  // The logarithms are 0 and +-ln 1.1, so that is their deviation.
  const Checked noisy = Check({run(110), run(100 / 1.1), run(100), run(112)});
  EXPECT_EQ(noisy.status, 0);
  EXPECT_EQ(noisy.comparison["baseline_count"], 3);
  EXPECT_EQ(noisy.comparison["total"]["baseline_ns"], 2'000'000);
  EXPECT_NEAR(noisy.comparison["total"]["speedup"]["high"],
              std::pow(1.1, 2 * std::sqrt(4.0 / 3)) / 1.12, 1e-4);
  EXPECT_EQ(Check({run(110), run(100 / 1.1), run(100), run(135)}).status, 3);
  EXPECT_EQ(Check({run(110), run(100 / 1.1), run(100), run(125)}).status, 1);

  const Checked mixed = Check({run(100), Loop(20, {{"other", 100}}), run(100)});
  EXPECT_EQ(mixed.status, 1);
  EXPECT_THAT(mixed.err, HasSubstr("must be a run of the same program"));
}

class WallTime : public WholeRun {
 protected:
  WallTime() { kind_ = Kind::kTorchTrace; }

  static SyntheticRun Idling(int turns, double idle_us) {
    return Loop(turns, {{.kernel = "a", .us = 60, .idle_us = idle_us}, {"b", 40}});
  }
};

TEST_F(WallTime, IsReportedAndDecidesOnlyIfAsked) {
  // The main phase is 90 of the 100 launches: 45 turns.
  const Checked checked = Check({Idling(50, 100), Idling(50, 300)});
  EXPECT_EQ(checked.status, 0);
  EXPECT_EQ(checked.comparison["wall"]["baseline_ns"], 45 * 200'000);
  EXPECT_EQ(checked.comparison["wall"]["current_ns"], 45 * 400'000);
  EXPECT_EQ(checked.comparison["wall"]["verdict"], "slower");
  EXPECT_THAT(checked.out, HasSubstr("wall time went from 9.00 ms to 18.0 ms, +100.0%"));

  const Checked on_wall = Check({Idling(50, 100), Idling(50, 300)}, {"--on", "wall"});
  EXPECT_EQ(on_wall.status, 3);
  EXPECT_THAT(on_wall.out, StartsWith("Slower: the main phase's wall time"));
  const SyntheticRun hidden = Loop(50, {{.kernel = "a", .us = 120, .idle_us = 40}, {"b", 40}});
  EXPECT_EQ(Check({Idling(50, 100), hidden}).status, 3);
  EXPECT_EQ(Check({Idling(50, 100), hidden}, {"--on", "wall"}).status, 0);
}

TEST_F(WallTime, AllowsForStartUpRepetitionsAndOtherLaunches) {
  jitter_ = 0.04;
  const auto verdict = [&](const SyntheticRun& run, Words options = {}) {
    options.insert(options.end(), {"--on", "wall"});
    return Check({Idling(50, 100), run}, options).comparison["verdict"];
  };
  SyntheticRun late = Idling(50, 100);
  late.launches[1].idle_us = 1e6;
  EXPECT_EQ(verdict(late), "same");
  EXPECT_EQ(verdict(Idling(130, 100)), "same");
  EXPECT_EQ(verdict(Idling(130, 100), {"--launches", "1-10"}), "same");
  EXPECT_EQ(verdict(Idling(25, 130)), "slower");
  EXPECT_EQ(verdict(Loop(50, {{.kernel = "fused", .us = 100, .idle_us = 100}})), "same");
  EXPECT_EQ(verdict(Loop(50, {{.kernel = "fused", .us = 100, .idle_us = 120}})), "slower");
}

TEST_F(WallTime, OfAFewLaunchesIsNotShortenedByTheGapThatTheLastOneLacks) {
  const Body body{{.kernel = "a", .us = 20, .idle_us = 1000}};
  const Checked checked = Check({Loop(5, body), Loop(10, body)}, {"--on", "wall"});
  EXPECT_EQ(checked.status, 0);
  EXPECT_NEAR(checked.comparison["wall"]["speedup"]["value"], 1, 1e-6);
}

TEST_F(WallTime, TakesItsNoiseFromSeveralBaselines) {
  EXPECT_EQ(
      Check({Idling(50, 100), Idling(50, 70), Idling(50, 130), Idling(50, 135)}, {"--on", "wall"})
          .status,
      0);
}

TEST_F(WallTime, IsThatOfOneRank) {
  SyntheticTrace{.steps = 10}.Write(folder_.Path() / "one");
  SyntheticTrace{.steps = 10, .ranks = 3}.Write(folder_.Path() / "three");
  const Json comparison = AnalyzeAsJson(
      {"-p", folder_.Path() / "one", "-p", folder_.Path() / "three", "-b", "0"})["comparisons"][0];
  EXPECT_EQ(comparison["total"]["repetitions"], 3);
  const Json& wall = comparison["wall"];
  EXPECT_EQ(wall["repetitions"], 1);
  EXPECT_NEAR(wall["current_ns"].get<double>() / wall["baseline_ns"].get<double>(), 1, 0.05);
}

TEST_F(WallTime, NeedsTimelines) {
  kind_ = Kind::kProfile;
  EXPECT_FALSE(Check({Idling(50, 100), Idling(50, 300)}).comparison.contains("wall"));
  const Checked checked = Check({Idling(50, 100), Idling(50, 300)}, {"--on", "wall"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.err, HasSubstr("run3 has none; record the runs with ridge profile or"));
}

TEST_F(WallTime, ShowsInEveryReportOfTwoWorkloads) {
  const Words both{
      "analyze", "-p", Idling(50, 100).Write(kind_, folder_.Path() / "old"), "-p",
      Loop(50, {{"a", 60}, {"b", 40}, {"c", 300}}).Write(kind_, folder_.Path() / "new")};
  const auto analyze = [&](Words options) {
    options.insert(options.begin(), both.begin(), both.end());
    return RunRidge(options, folder_.Path()).out;
  };
  for (const Words& options : {Words{}, Words{"--all"}}) {
    EXPECT_THAT(analyze(options), AllOf(HasSubstr("Slower: GPU time went from 5.00 ms to 20.0 ms"),
                                        HasSubstr("+15.0 ms new: c"), HasSubstr("wall time went")));
  }
  analyze({"--output-format", "csv", "--output-name", "out"});
  EXPECT_THAT(ReadSmallFile(folder_.Path() / "out/comparison_totals.csv"),
              AllOf(HasSubstr("\n1,gpu,slower,5000000,20000000,1,0.25,"), HasSubstr("\n1,wall,")));
  EXPECT_THAT(ReadSmallFile(folder_.Path() / "out/comparison_account.csv"),
              HasSubstr("\n1,new,,0,15000000\n"));
}

TEST(RecordedRuns, HalfOfARunAndItsProfileAreTheSame) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [program, half] :
       {std::pair("decode", "0-35700"), std::pair("resnet", "0-18000")}) {
    const std::string profile = SharedPath(Format("field/recordings/{}", program));
    const std::string trace = profile + "-trace";
    EXPECT_EQ(RunRidge({"check", "-p", trace, "-p", profile}).status, 0);
    const Json total = AnalyzeAsJson({"-p", trace, "-d", half, "-p", trace, "-d", "0-99999", "-b",
                                      "0"})["comparisons"][0]["total"];
    EXPECT_EQ(total["verdict"], "same");
    EXPECT_NEAR(total["repetitions"], 2, 0.05);
  }
}

TEST(RecordedRuns, CuringADecodeLoopShowsInItsWallTime) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::string ill = SharedPath("field/recordings/decode-trace");
  const std::string cured = SharedPath("field/recordings/decode-cured-trace");
  EXPECT_THAT(RunRidge({"check", "-p", ill, "-p", cured, "--on", "wall"}).out,
              StartsWith("Faster"));
  EXPECT_EQ(RunRidge({"check", "-p", cured, "-p", ill, "--on", "wall"}).status, 3);
}

}  // namespace
}  // namespace ridge::test
