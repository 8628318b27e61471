// Hand-worked timelines. Times are in microseconds.

#include "analysis/program/summary.hpp"

#include <gmock/gmock.h>

#include "analysis/findings/timeline_findings.hpp"
#include "import/trace_workload.hpp"
#include "store/timeline/event_store.hpp"
#include "support/analysis_helpers.hpp"

namespace ridge::timeline {
namespace {

using ::testing::ElementsAre;

constexpr int64_t kUs = 1000;

class Script : public Timeline {
 public:
  Script() {
    tables_.AddProcess({1});
    tables_.AddTrack({.kind = TrackKind::kThread, .id = 1});
    tables_.AddTrack({.kind = TrackKind::kQueue, .id = 1});
    tables_.AddTrack({.kind = TrackKind::kQueue, .id = 2});
    tables_.AddTrack({.kind = TrackKind::kThread, .id = 2, .name = "pt_autograd_0"});
    facts_.span.begin_ns = kOriginNs;
  }

  Event& Add(EventKind kind, std::string_view name, int64_t begin, int64_t end, uint64_t flow = 0) {
    facts_.span.end_ns = std::max(facts_.span.end_ns, kOriginNs + end * kUs);
    return events_.emplace_back(Event{.begin_ns = kOriginNs + begin * kUs,
                                      .duration_ns = (end - begin) * kUs,
                                      .flow = flow,
                                      .track = IsGpuWork(kind) ? 1U : 0U,
                                      .name = tables_.AddName(name),
                                      .kind = kind});
  }

  // A call of 5 that begins at `call`, and its kernel.
  void Launch(int64_t call, int64_t begin, int64_t end, uint32_t thread = 0) {
    Add(EventKind::kCall, "launch", call, call + 5, ++flow_).track = thread;
    Add(EventKind::kKernel, "kernel", begin, end, flow_);
  }

  void OmitGpuWork() { facts_.omits_gpu_work = true; }

  void Disturb(int64_t begin, int64_t end) {
    facts_.has_counters = true;
    Add(EventKind::kPause, "counting", begin, end).flags = kDisturbed;
  }

  static Window Between(int64_t begin, int64_t end) {
    return {kOriginNs + begin * kUs, kOriginNs + end * kUs};
  }

  void ReadInOrder(const Window& window, const EventSink& sink) const override {
    EventStore store;
    for (const Event& event : events_) store.Add(event);
    store.Seal();
    store.ReadInOrder(window, sink);
  }

 private:
  static constexpr int64_t kOriginNs = 1'790'000'000'000'000'000;
  std::vector<Event> events_;
  uint64_t flow_ = 1000;
};

using Uses = std::map<std::string_view, double>;

Uses UsesOf(const Script& script, const SummaryScope& scope = {}) {
  const UseTimes times = Summarize(script, scope).gpu_uses;
  Uses uses;
  for (size_t i = 0; i < kUseCount; ++i) {
    if (times.ns[i] != 0) uses[Name(static_cast<Use>(i))] = times.ns[i] / kUs;
  }
  return uses;
}

TEST(GpuTime, CountsOverlappingWorkOnce) {
  Script script;
  script.Add(EventKind::kKernel, "a", 0, 100);
  script.Add(EventKind::kKernel, "b", 50, 120).track = 2;
  script.Add(EventKind::kCopy, "copy", 110, 150);
  EXPECT_EQ(UsesOf(script), (Uses{{"kernels", 120}, {"copies", 30}}));
}

TEST(GpuTime, TheMainPhaseIsNotJustTheFewLaunchesThatCountingLeftAlone) {
  Script script;
  for (int64_t at = 0; at < 30'000; at += 1000) {
    script.Disturb(at, at + 20);
    script.Add(EventKind::kKernel, "a", at + 5, at + 15).flags = kDisturbed;
  }
  script.Add(EventKind::kKernel, "a", 30'000, 30'010);
  EXPECT_EQ(Summarize(script).main_phase_uses.Total(), (29 * 980) * kUs);
}

TEST(GpuTime, TellsSlowLaunchesFromQueuedWork) {
  Script script;
  script.Launch(0, 10, 12);
  script.Launch(30, 40, 140);   // The GPU has waited for 28.
  script.Launch(60, 143, 150);  // Launched long before its gap of 3.
  EXPECT_EQ(UsesOf(script),
            (Uses{{"kernels", 109}, {"launch_bound", 28}, {"queued", 3}, {"start_and_end", 10}}));
}

TEST(GpuTime, BlamesASyncForTheGapAfterIt) {
  Script script;
  script.Launch(0, 10, 100);
  script.Launch(6, 102, 200);  // The CPU waits in this gap too, but is not its cause.
  script.Add(EventKind::kWait, "sync", 20, 208);
  script.Launch(240, 250, 300);
  EXPECT_EQ(UsesOf(script),
            (Uses{{"kernels", 238}, {"sync", 50}, {"queued", 2}, {"start_and_end", 10}}));
}

TEST(GpuTime, SplitsALongGapByWhatTheCpuDid) {
  Script script;
  script.Launch(0, 10, 100);
  script.Add(EventKind::kRange, "epoch", 0, 9000);
  script.Add(EventKind::kRange, "load", 100, 5000);
  script.Add(EventKind::kCall, "malloc", 5000, 6000);
  script.Add(EventKind::kWait, "memcpy", 6000, 7200, 1);
  script.Add(EventKind::kCopy, "Host to device", 6400, 7000, 1).flags = kPageable;
  script.Launch(7200, 7210, 9000);
  EXPECT_EQ(UsesOf(script), (Uses{{"kernels", 1880},
                                  {"copies", 600},
                                  {"host_code", 4900},
                                  {"api_calls", 1000},
                                  {"pageable_copy", 600},
                                  {"sync", 10},
                                  {"start_and_end", 10}}));
  const Gap longest = Summarize(script).gaps.at(0);
  EXPECT_EQ(longest.begin_ns, 100 * kUs);
  EXPECT_EQ(longest.duration_ns, 6300 * kUs);
  EXPECT_EQ(longest.cause, Use::kHostCode);
  EXPECT_EQ(longest.during, "load");
}

TEST(GpuTime, NamesNoCauseThatItCannotKnow) {
  Script without_calls;
  without_calls.Add(EventKind::kKernel, "a", 0, 10);
  without_calls.Add(EventKind::kKernel, "a", 40, 50);
  EXPECT_EQ(UsesOf(without_calls), (Uses{{"kernels", 20}, {"unknown", 30}}));
  Script filtered;
  filtered.OmitGpuWork();
  filtered.Launch(0, 0, 10);
  filtered.Launch(30, 40, 50);
  EXPECT_EQ(UsesOf(filtered), (Uses{{"kernels", 20}, {"unknown", 30}}));
}

TEST(GpuTime, LeavesOutBreaksInRecording) {
  Script script;
  script.Launch(0, 0, 10);
  script.Add(EventKind::kPause, "", 20, 9000);
  script.Launch(9010, 9020, 9030);
  EXPECT_EQ(UsesOf(script), (Uses{{"kernels", 20}, {"launch_bound", 30}}));
  EXPECT_EQ(Summarize(script).wall_ns, 9030 * kUs);
  EXPECT_EQ(Summarize(script).recorded_ns, 50 * kUs);
}

TEST(Ranges, OwnTheWorkThatWasLaunchedInThem) {
  const auto script = std::make_shared<Script>();
  script->Add(EventKind::kRange, "step", 0, 100);
  script->Add(EventKind::kRange, "forward", 0, 20);
  script->Launch(10, 500, 530);
  script->Launch(40, 530, 600, 3);  // By PyTorch's thread, for the main one.
  script->Launch(200, 600, 900);
  const Summary summary = Summarize(*script);
  EXPECT_EQ(summary.ranges.at(0).gpu_ns, 100 * kUs);
  EXPECT_EQ(summary.ranges.at(1).gpu_ns, 30 * kUs);

  const Workload workload = WorkloadOfTrace(script, {});
  const auto ranges_of = [&](size_t i) {
    return workload.range_stacks[workload.dispatches.at(i).ranges];
  };
  EXPECT_THAT(ranges_of(0), ElementsAre("step", "forward"));
  EXPECT_THAT(ranges_of(1), ElementsAre("step"));
  EXPECT_THAT(ranges_of(2), ElementsAre());
}

TEST(Ranges, GiveTheDistributionOfSteps) {
  Script script;
  script.Add(EventKind::kRange, "main", 0, 100'000);
  for (int64_t i = 0; i < 21; ++i) {
    script.Add(EventKind::kRange, "Step#" + std::to_string(i), i * 1000,
               i * 1000 + (i == 7 ? 900 : 100 + i));
    script.Add(EventKind::kRange, "layer " + std::to_string(i % 3), i * 1000, i * 1000 + 10);
  }
  for (const int64_t at : {30'000, 40'000, 50'000})
    script.Add(EventKind::kRange, "aten::to", at, at + 9000);
  script.Add(EventKind::kRange, "Step#21", 21'000, 21'001).flags = kUnfinished;
  const Summary summary = Summarize(script);
  EXPECT_EQ(summary.ranges.size(), 6);
  const RangeTotal& steps = summary.steps.value().range;
  const std::vector<DurationBin>& histogram = summary.steps.value().histogram;
  EXPECT_EQ(steps.name, "Step#");
  EXPECT_EQ(steps.count, 22);
  EXPECT_EQ(steps.min_ns, 100 * kUs);
  EXPECT_NEAR(steps.median_ns, 111 * kUs, 555);
  EXPECT_NEAR(steps.p95_ns, 120 * kUs, 600);
  EXPECT_EQ(steps.slowest_begin_ns, 7000 * kUs);
  EXPECT_EQ(histogram.front().count, 20);
  EXPECT_EQ(histogram.back().count, 1);
}

TEST(Ranges, CountOnceIfAQueueRepeatsThem) {
  Script script;
  for (int64_t i = 0; i < 3; ++i) {
    const std::string name = "ProfilerStep#" + std::to_string(i);
    script.Add(EventKind::kRange, name, i * 1000, i * 1000 + 900);
    script.Add(EventKind::kRange, name, i * 1000 + 100, i * 1000 + 300).track = 1;
  }
  script.Add(EventKind::kRange, "only on the GPU", 400, 450).track = 1;
  const Summary summary = Summarize(script);
  ASSERT_EQ(summary.ranges.size(), 2);
  EXPECT_EQ(summary.ranges[1].total_ns, 50 * kUs);
  EXPECT_EQ(summary.steps.value().range.count, 3);
  EXPECT_EQ(summary.steps.value().range.total_ns, 2700 * kUs);
}

TEST(Disturbed, StretchesGiveNoTimesCallsOrSteps) {
  Script script;
  script.Add(EventKind::kRange, "epoch", 0, 5400);
  for (const int64_t begin : {0, 100, 200, 5300}) {
    script.Add(EventKind::kRange, "step", begin, begin + 100);
    script.Launch(begin, begin + 10, begin + 90);
  }
  // The fourth step's launch is held up inside its call. The stretches overlap.
  script.Add(EventKind::kRange, "step", 300, 5300);
  script.Add(EventKind::kCall, "launch", 300, 3000, 1);
  script.Disturb(302, 3000);
  script.Disturb(2000, 5292);
  script.Add(EventKind::kKernel, "kernel", 2900, 3100, 1).flags = kDisturbed;
  script.Add(EventKind::kCopy, "copy", 4000, 4050);
  script.Add(EventKind::kRange, "inner", 4000, 4100);

  // Each gap is 20, but for the 12 before the stretch and the 18 after it.
  EXPECT_EQ(UsesOf(script), (Uses{{"kernels", 320}, {"launch_bound", 70}, {"start_and_end", 20}}));
  const Summary summary = Summarize(script);
  EXPECT_EQ(summary.wall_ns, 5400 * kUs);
  EXPECT_EQ(summary.disturbed_ns, 4990 * kUs);
  EXPECT_EQ(summary.recorded_ns, 410 * kUs);
  EXPECT_EQ(summary.disturbed_launches, 1);
  EXPECT_EQ(summary.gpus.at(0).main_phase.all_launches, 4);
  EXPECT_EQ(summary.gaps.at(0).duration_ns, 20 * kUs);
  EXPECT_TRUE(summary.copies.empty());
  EXPECT_EQ(summary.calls.at(0).count, 4);
  EXPECT_EQ(summary.calls[0].total_ns, 20 * kUs);
  ASSERT_EQ(summary.ranges.size(), 2);
  for (const RangeTotal& range : summary.ranges) EXPECT_EQ(range.total_ns, 410 * kUs);
  EXPECT_EQ(summary.steps->range.unfinished, 1);
  EXPECT_EQ(summary.steps->range.max_ns, 100 * kUs);
  EXPECT_EQ(summary.steps->range.gpu_ns, 320 * kUs);
  EXPECT_TRUE(summary.IsRepresentative());
}

TEST(Disturbed, LaunchesAloneTakeTheGapsAroundThem) {
  Script script;
  for (const int64_t begin : {0, 20, 1000, 2000, 3000, 3030})
    script.Add(EventKind::kKernel, "k", begin, begin + 10).flags =
        begin == 1000 || begin == 2000 ? kDisturbed : 0;
  EXPECT_EQ(UsesOf(script), (Uses{{"kernels", 40}, {"unknown", 30}}));
  EXPECT_EQ(Summarize(script).disturbed_ns, 2970 * kUs);
  EXPECT_EQ(Summarize(script).disturbed_launches, 2);
}

TEST(Disturbed, MostOfTheWorkGivesNoFindings) {
  Script script;
  script.Disturb(0, 5000);
  script.Add(EventKind::kKernel, "k", 1000, 4000).flags = kDisturbed;
  for (int64_t i = 0; i < 10; ++i) script.Launch(5000 + i * 50, 5000 + i * 50, 5010 + i * 50);
  Analysis analysis;
  analysis.wall_time = std::make_shared<Summary>(Summarize(script));
  analysis.findings = {{.rule = "of a kernel", .kernel = 0, .program_percent = 50}};
  AddTimelineFindings(test::BuiltInCatalog(), analysis);
  ASSERT_EQ(analysis.findings->size(), 1);
  EXPECT_EQ(analysis.findings->front().program_percent, 50);
}

TEST(Scope, TakesThePartInsideTheWindowAndTheStreams) {
  Script script;
  script.Launch(0, 10, 100);
  script.Launch(110, 120, 200);
  script.Add(EventKind::kKernel, "other", 90, 115).track = 2;
  const Window window = Script::Between(50, 150);
  EXPECT_EQ(UsesOf(script, {.window = window}), (Uses{{"kernels", 95}, {"launch_bound", 5}}));
  EXPECT_EQ(Summarize(script, {.window = window}).wall_ns, 100 * kUs);
  // The GPU may be busy with another stream, so nothing is said of why this one waits.
  EXPECT_EQ(UsesOf(script, {.streams = {1}, .window = window}),
            (Uses{{"kernels", 80}, {"unknown", 20}}));
}

TEST(TimelineFindings, AreRankedWithTheKernelsByWallTime) {
  Script script;
  for (int64_t i = 0; i <= 10; ++i) script.Launch(i * 50, i * 50, i * 50 + (i < 10 ? 10 : 0));
  Analysis analysis;
  analysis.wall_time = std::make_shared<Summary>(Summarize(script));
  analysis.timing.total_ns = 100 * kUs;
  analysis.findings = {{.rule = "of a kernel", .kernel = 0, .program_percent = 50}};
  AddTimelineFindings(test::BuiltInCatalog(), analysis);
  // Of 505, the GPU waits for launches for 400 and runs kernels for 100.
  const std::vector<Finding>& findings = *analysis.findings;
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].rule, "timeline.launch_bound");
  EXPECT_DOUBLE_EQ(findings[0].evidence.at(0).value, 100 * 400.0 / 505);
  EXPECT_DOUBLE_EQ(findings[0].speedup_low, 505.0 / 405);
  EXPECT_DOUBLE_EQ(findings[1].program_percent, 50 * 100.0 / 505);
}

TEST(Ranges, OfALibraryAreNotSteps) {
  Script script;
  for (int64_t i = 0; i < 20; ++i) script.Add(EventKind::kRange, "sort", i * 1000, i * 1000 + 20);
  EXPECT_FALSE(Summarize(script).steps);
}

TEST(TimelineFindings, JudgeTheMainPhaseAndNotTheSetUp) {
  Script script;
  script.Launch(0, 0, 10);
  for (int64_t i = 0; i < 1000; ++i)
    script.Launch(900'000 + i * 100, 900'000 + i * 100, 900'080 + i * 100);
  Analysis analysis;
  analysis.wall_time = std::make_shared<Summary>(Summarize(script));
  AddTimelineFindings(test::BuiltInCatalog(), analysis);
  ASSERT_EQ(analysis.findings->size(), 1);
  const Finding& finding = analysis.findings->front();
  EXPECT_EQ(finding.rule, "timeline.launch_bound");
  EXPECT_NEAR(finding.evidence.at(0).value, 2, 0.01);
  EXPECT_DOUBLE_EQ(finding.evidence.at(1).value, 20);
}

TEST(TimelineFindings, TakeTheirThresholdsAndTextsFromTheCatalog) {
  Script script;
  for (int64_t i = 0; i <= 10; ++i) script.Launch(i * 50, i * 50, i * 50 + 10);
  const auto findings_with = [&](std::string_view keys) {
    Analysis analysis;
    analysis.wall_time = std::make_shared<Summary>(Summarize(script));
    const std::string toml = Format("timeline_rule = [{{name = 'launch_bound', {}}}]", keys);
    AddTimelineFindings(test::CatalogFrom(toml, test::BuiltInCatalog()), analysis);
    return *analysis.findings;
  };
  // The GPU waits for launches for 400 of 510.
  EXPECT_EQ(findings_with("at_least = 0.7, advice = 'Fuse.'").at(0).advice, "Fuse.");
  EXPECT_TRUE(findings_with("at_least = 0.9").empty());
}

TEST(TimelineFindings, AreSilentOnABusyGpu) {
  Script script;
  for (int64_t i = 0; i < 10; ++i) script.Launch(i * 1000, i * 1000 + 10, i * 1000 + 990);
  Analysis analysis;
  analysis.wall_time = std::make_shared<Summary>(Summarize(script));
  AddTimelineFindings(test::BuiltInCatalog(), analysis);
  EXPECT_TRUE(analysis.findings->empty());
}

}  // namespace
}  // namespace ridge::timeline
