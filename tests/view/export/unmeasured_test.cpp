// Lengths that are estimates, and slices that never ended.

#include <gmock/gmock.h>

#include "import/csv/csv_file.hpp"
#include "import/import.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"
#include "support/synthetic_trace.hpp"
#include "view/export/timeline_index.hpp"
#include "view/export/viewers.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;
using testing::ContainsRegex;

fs::path Export(const fs::path& from, const std::string& format, const fs::path& to) {
  const Outcome outcome = RunRidge({"export", "-p", from, "--format", format, "-o", to});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return to;
}

// Recorded: 128 of its 240 launches have an estimated time, and 2 of those no length of their own.
class EstimatedLaunches : public testing::Test {
 protected:
  void Add(double length_ns, bool is_estimate) {
    const Dispatch& dispatch = workload_->dispatches.at(count_++);
    EXPECT_GT(length_ns, 0);
    EXPECT_NEAR(length_ns, dispatch.duration_ns, 0.5);
    EXPECT_EQ(is_estimate, dispatch.duration_from_class);
    estimates_ += is_estimate;
  }

  void AddSlices(const View& view) {
    for (const Shown& slice : view.slices) {
      Add(static_cast<double>(slice.end_ns - slice.begin_ns),
          slice.arguments.contains("duration_is_estimate"));
    }
  }

  void ExpectAll() const {
    EXPECT_EQ(count_, 240);
    EXPECT_EQ(estimates_, 128);
  }

  fs::path ExportAs(const std::string& format) {
    return Export(path_, format, folder_.Path() / "out");
  }

  fs::path path_ = SourcePath("examples/workloads/gemm");
  std::shared_ptr<const Workload> workload_ = std::make_shared<Workload>(ImportWorkload(path_));
  TempFolder folder_;
  size_t count_ = 0;
  size_t estimates_ = 0;
};

TEST_F(EstimatedLaunches, HaveTheirLengthInPerfetto) {
  SKIP_WITHOUT_PROTOC();
  AddSlices(ViewInPerfetto(ExportAs("perfetto")));
  ExpectAll();
}

TEST_F(EstimatedLaunches, HaveTheirLengthInChromeJson) {
  AddSlices(ViewInTracy(ExportAs("chrome")));
  ExpectAll();
}

TEST_F(EstimatedLaunches, HaveTheirLengthInTheDispatchTable) {
  CsvFile file(ExportAs("dispatches"), {.anchors = {"dispatch_id"}});
  file.ForEachRow([&](const CsvRow& row) {
    const auto cell = [&](const char* key) {
      return std::stoll(row.Text(file.Header().Find({key})));
    };
    Add(static_cast<double>(cell("endns") - cell("startns")), cell("durationisestimate") == 1);
  });
  ExpectAll();
}

TEST_F(EstimatedLaunches, HaveTheirLengthAndAMarkForRocprofCompute) {
  const fs::path out = folder_.Path() / "out";
  EXPECT_THAT(RunRidge({"export", "-p", path_, "--format", "rocprof-compute", "-o", out}).err,
              testing::HasSubstr("length of 128 of 240 dispatches is an estimate"));
  CsvFile file(out / "pmc_perf.csv", {.anchors = {"Dispatch_ID"}});
  file.ForEachRow([&](const CsvRow& row) {
    const auto cell = [&](const char* key) { return row.Text(file.Header().Find({key})); };
    Add(static_cast<double>(std::stold(cell("endtimestamp")) - std::stold(cell("starttimestamp"))),
        !cell("estimateddurationns").empty());
  });
  ExpectAll();
}

TEST_F(EstimatedLaunches, AreStillEstimatesInAFolderThatIsReadBack) {
  const Workload again = ImportWorkload(ExportAs("rocprof-compute"));
  for (const Dispatch& each : again.dispatches) Add(each.duration_ns, each.duration_from_class);
  ExpectAll();
}

// A trace has no classes of launches.
TEST_F(EstimatedLaunches, AreStillEstimatesInAFolderMadeFromATrace) {
  path_ = Export(path_, "perfetto", folder_.Path() / "a.pftrace");
  const Workload again = ImportWorkload(ExportAs("rocprof-compute"));
  for (const Dispatch& each : again.dispatches) Add(each.duration_ns, each.duration_from_class);
  ExpectAll();
  EXPECT_THAT(again.passes, testing::IsEmpty());
}

TEST_F(EstimatedLaunches, AreStillEstimatesWhenReadBack) {
  const Workload again = ImportWorkload(Export(path_, "perfetto", folder_.Path() / "a.pftrace"));
  for (const Dispatch& each : again.dispatches) Add(each.duration_ns, each.duration_from_class);
  ExpectAll();
}

TEST_F(EstimatedLaunches, HaveTheirLengthInTheTimelineView) {
  const TimelineIndex index([&] { return timeline::TimelineOf(workload_); });
  const Json whole = Json::parse(index.Snapshot(1 << 20))["window"];
  const Json& row = whole["tracks"][0]["rows"][0];
  for (size_t i = 0; i < row["start"].size(); ++i) {
    Add(row["duration"][i], whole["doubts"][row["name"][i].get<size_t>()] == "estimated");
  }
  ExpectAll();
}

// Synthetic. The last step has no end, and torch.profiler has made one up for "epoch".
constexpr const char* kUnended = R"({"traceEvents": [
  {"ph": "X", "name": "epoch", "pid": 1, "tid": 2, "ts": 0, "dur": 100, "args": {"finished": false}},
  {"ph": "X", "name": "step", "pid": 1, "tid": 1, "ts": 0, "dur": 10, "args": {"finished": true}},
  {"ph": "X", "name": "step", "pid": 1, "tid": 1, "ts": 10, "dur": 10},
  {"ph": "X", "name": "step", "pid": 1, "tid": 1, "ts": 20, "dur": 10},
  {"ph": "B", "name": "step", "pid": 1, "tid": 1, "ts": 30},
  {"ph": "B", "name": "cudaDeviceSynchronize", "cat": "cuda_runtime", "pid": 1, "tid": 1, "ts": 40}
]})";

void ExpectUnfinished(const fs::path& trace) {
  const Json timeline = AnalyzeAsJson({"-p", trace})["workloads"][0]["timeline"];
  const Json& steps = timeline["steps"];
  EXPECT_EQ(steps["count"], 4);
  EXPECT_EQ(steps["unfinished"], 1);
  EXPECT_EQ(steps["unfinished_ns"], 70'000);
  EXPECT_EQ(steps["max_ns"], 10'000);
  EXPECT_EQ(timeline["ranges"][0]["name"], "epoch");
  EXPECT_EQ(timeline["ranges"][0]["unfinished"], 1);
  EXPECT_TRUE(timeline["ranges"][0]["median_ns"].is_null());
  EXPECT_EQ(timeline["calls"][0]["unfinished_ns"], 60'000);
}

// The second and third of the synthetic profile's four steps are counted.
TEST(DisturbedSlices, AreMarkedAndStaySoAfterAnExport) {
  const TempFolder folder;
  const fs::path profile = folder.Path() / "profile";
  SyntheticTrace{.steps = 4, .as = SyntheticTrace::As::kProfile}.Write(profile);
  const fs::path chrome = Export(profile, "chrome", folder.Path() / "profile.json");
  std::map<std::string, size_t> marked;
  size_t with_metrics = 0;
  for (const Shown& slice : ViewInTracy(chrome).slices) {
    if (slice.arguments.contains("disturbed_by_counting")) ++marked[slice.category];
    with_metrics += std::ranges::any_of(slice.arguments, [](const auto& argument) {
      return argument.first.starts_with("kernel mean of ");
    });
  }
  EXPECT_EQ(marked, (std::map<std::string, size_t>{{"kernel", 992}, {"pause", 2}}));
  EXPECT_EQ(with_metrics, 4 * SyntheticTrace::kKernelsPerStep);

  const Json recorded = AnalyzeAsJson({"-p", profile})["workloads"][0]["timeline"];
  for (const fs::path& file : {chrome, Export(profile, "perfetto", folder.Path() / "p.pftrace")}) {
    const Json again = AnalyzeAsJson({"-p", file})["workloads"][0]["timeline"];
    EXPECT_EQ(again["disturbed_launches"], 992);
    EXPECT_EQ(again["disturbed_ns"], recorded["disturbed_ns"]);
    EXPECT_EQ(again["ranges"], recorded["ranges"]);
    EXPECT_EQ(again["calls"], recorded["calls"]);
  }
}

TEST(UnfinishedSlices, AreCountedApartAlsoAfterAnExport) {
  const TempFolder folder;
  const fs::path trace = folder.Write("trace.json", kUnended);
  ExpectUnfinished(trace);
  ExpectUnfinished(Export(trace, "chrome", folder.Path() / "again.json"));
  ExpectUnfinished(Export(trace, "perfetto", folder.Path() / "again.pftrace"));
}

TEST(UnfinishedSlices, AreMarkedInTablesAndTheTimelineView) {
  const TempFolder folder;
  const fs::path trace = folder.Write("trace.json", kUnended);
  const std::string summary = RunRidge({"analyze", "-p", trace}).out;
  EXPECT_THAT(summary, ContainsRegex("Unfinished\n[^\n]*\nepoch +1 +>100 us +1\n"));
  EXPECT_THAT(summary, ContainsRegex("4 of 'step' \\(1 unfinished\\), median 10.0 us"));
  EXPECT_THAT(RunRidge({"analyze", "-p", trace, "--all", "-t", "us"}).out,
              ContainsRegex("cudaDeviceSynchronize +1 +>60.00 +>60.00 +1\n"));

  const TimelineIndex index([&] { return OpenTimeline(trace); });
  EXPECT_FALSE(Json::parse(index.Event(0, 0, 25'000)).contains("doubt"));
  EXPECT_EQ(Json::parse(index.Event(0, 0, 35'000))["doubt"], "unfinished");
}

}  // namespace
}  // namespace ridge::test
