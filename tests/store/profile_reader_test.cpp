// Synthetic profiles in version 2 of the format, and their merges.

#include <filesystem>
#include <vector>

#include <gmock/gmock.h>

#include "analysis/program/summary.hpp"
#include "import/import.hpp"
#include "record/codec.hpp"
#include "store/native/layout.hpp"
#include "store/native/native.hpp"
#include "store/native/trace_writer.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "store/timeline/dispatches.hpp"
#include "store/workload/merge.hpp"
#include "support/paths.hpp"
#include "support/synthetic_trace.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;
using record::LaunchId;
using test::SyntheticTrace;
using testing::ElementsAre;
using testing::Field;
using timeline::Event;

constexpr int64_t kStartNs = 1'790'000'000'000'000'000;

template <typename T>
std::vector<T> Column(const Workload& workload, T Dispatch::*field) {
  std::vector<T> values;
  for (const Dispatch& dispatch : workload.dispatches) values.push_back(dispatch.*field);
  return values;
}

// For each kernel event in time order, the id of its dispatch.
std::vector<int64_t> IdsOnTimeline(const Workload& workload) {
  const auto events = timeline::TimelineOf(std::make_shared<Workload>(workload));
  const timeline::DispatchFinder finder(workload);
  std::vector<int64_t> ids;
  events->ReadInOrder({}, [&](std::span<const Event> batch) {
    for (const Event& event : batch) {
      if (const auto index = finder.Find(event, events->GetTables()))
        ids.push_back(workload.dispatches[*index].id);
    }
  });
  return ids;
}

class Profile : public testing::Test {
 protected:
  Profile() { native::WriteManifest(folder_.Path(), {"test"}); }

  fs::path NewRun(const std::string& counter) {
    fs::path run = native::RunFolder(native::RankFolder(folder_.Path(), 0), runs_++);
    fs::create_directories(run);
    record::ChunkWriter(run / native::kRunFile)
        .Append(record::Encode(record::Run{.plan = {.passes = {{{counter}}}}}));
    return run;
  }

  // Three launches of "k" by guest 1. The second, on stream 9, runs first.
  fs::path AddRun(const std::string& counter, std::vector<record::Launch> records) {
    fs::path run = NewRun(counter);
    timeline::Tables tables;
    tables.AddDevice({0, "nvidia", "sm_90", "H100"});
    tables.AddProcess({7});
    native::TraceWriter writer(run, tables);
    for (const auto& [sequence, stream, begin_ns] :
         {std::tuple(0U, 8U, 2000), {1, 9, 1000}, {2, 8, 3000}}) {
      writer.Add({.begin_ns = kStartNs + begin_ns,
                  .duration_ns = 100 + sequence,
                  .track = tables.AddTrack({.kind = timeline::TrackKind::kQueue, .id = stream}),
                  .name = tables.AddName("k"),
                  .detail = tables.AddShape(kShape),
                  .launch = LaunchId(1, sequence)});
    }
    writer.Finish();
    Write(run / "process-0.rec", {});
    Write(run / "process-1.rec", {.kernels = {{"k"}}, .launches = std::move(records)});
    return run;
  }

  static void Write(const fs::path& file, record::ProcessLog log) {
    log.process = {7, 0, kStartNs};
    log.finished = true;
    record::ChunkWriter(file).Append(record::Encode(log));
  }

  static constexpr record::Shape kShape{4, 1, 1, 32, 1, 1};
  test::TempFolder folder_;
  int runs_ = 0;
};

TEST_F(Profile, JoinsRecordsToEventsInTheOrderOfTheCalls) {
  AddRun("a.sum", {{.sequence = 2, .number = 3, .arguments_hash = 5, .readings = {{0, {30}}}},
                   {.sequence = 0, .number = 1, .readings = {{0, {10}}}}});
  const Workload workload = ImportWorkload(folder_.Path());
  EXPECT_THAT(Column(workload, &Dispatch::duration_ns), ElementsAre(100, 101, 102));
  EXPECT_THAT(Column(workload, &Dispatch::stream), ElementsAre(8, 9, 8));
  EXPECT_THAT(Column(workload, &Dispatch::arguments_hash), ElementsAre(0, 0, 5));
  EXPECT_EQ(workload.shapes.at(workload.dispatches[0].shape).grid_size, 128);
  EXPECT_THAT(workload.passes.at(0).dispatches, ElementsAre(2, 0));
  EXPECT_THAT(workload.passes[0].counters.at(0).values, ElementsAre(30, 10));
  EXPECT_EQ(workload.devices.at(0).model, "H100");
  EXPECT_TRUE(workload.notes.empty());
  EXPECT_THAT(IdsOnTimeline(workload), ElementsAre(1, 0, 2));
}

TEST_F(Profile, NotesARecordWithoutItsEvent) {
  AddRun("a.sum", {{.sequence = 3, .number = 4, .readings = {{0, {40}}}}});
  const Workload workload = ImportWorkload(folder_.Path());
  EXPECT_EQ(workload.dispatches.size(), 3);
  EXPECT_TRUE(workload.passes.at(0).dispatches.empty());
  EXPECT_THAT(workload.notes, ElementsAre(Field(&Note::code, "dropped_events")));
}

TEST_F(Profile, NotesLostEvents) {
  const fs::path events = native::EventFile(AddRun("a.sum", {}), 0);
  AddRun("b.sum", {});
  fs::resize_file(events, 0);
  const Workload workload = ImportWorkload(folder_.Path());
  EXPECT_EQ(workload.dispatches.size(), 3);
  EXPECT_THAT(workload.notes.at(0).message, testing::HasSubstr("run-0/events-0.rec is empty"));
}

TEST_F(Profile, OfVersion1TakesAFurtherRun) {
  record::ProcessLog log{.devices = {{0, "nvidia", "sm_90", "H100"}}, .kernels = {{"k"}}};
  log.shapes = {kShape};
  for (uint64_t i = 0; i < 3; ++i)
    log.launches.push_back({.sequence = i, .number = i + 1, .duration_ns = 200});
  Write(NewRun("a.sum") / "process-0.rec", log);
  AddRun("b.sum", {{.sequence = 1, .number = 2, .readings = {{0, {20}}}}});
  const Workload workload = ImportWorkload(folder_.Path());
  EXPECT_THAT(Column(workload, &Dispatch::duration_ns), ElementsAre(200, 200, 200));
  EXPECT_THAT(workload.passes.at(1).dispatches, ElementsAre(1));
  EXPECT_THAT(workload.passes[1].counters.at(0).values, ElementsAre(20));
  EXPECT_FALSE(workload.timeline);
}

TEST_F(Profile, NumbersVulkansGpusAlikeOnLaunchesAndTracks) {
  for (const bool is_mixed : {false, true}) {
    fs::remove_all(native::RankFolder(folder_.Path(), runs_ = 0));
    const fs::path run = NewRun("a.sum");
    timeline::Tables tables;
    tables.AddDevice({100, "vulkan", "vulkan", "llvmpipe"});
    tables.AddProcess({7});
    native::TraceWriter writer(run, tables);
    writer.Add({.begin_ns = kStartNs,
                .duration_ns = 100,
                .track = tables.AddTrack({.kind = timeline::TrackKind::kQueue, .gpu = 100}),
                .name = tables.AddName("k"),
                .launch = LaunchId(0, 0)});
    if (is_mixed) tables.AddDevice({0, "nvidia", "sm_90", "H100"});
    writer.Finish();
    Write(run / "process-0.rec", {.devices = {{0, "vulkan", "vulkan", "llvmpipe"}}});
    const Workload workload = ImportWorkload(folder_.Path());
    const int32_t gpu = is_mixed ? 100 : 0;
    EXPECT_THAT(Column(workload, &Dispatch::gpu_id), ElementsAre(gpu));
    EXPECT_EQ(workload.timeline->GetTables().Tracks().at(0).gpu, gpu);
    EXPECT_EQ(workload.devices.size(), is_mixed ? 2 : 1);
    EXPECT_EQ(workload.devices.back().id, gpu);
    EXPECT_EQ(workload.devices.back().model, "llvmpipe");
  }
}

Workload Synthetic(const fs::path& folder, SyntheticTrace::As as, int ranks = 1) {
  // Enough chunks for them to be read ahead.
  SyntheticTrace{.steps = 160, .ranks = ranks, .as = as}.Write(folder);
  return ImportWorkload(folder);
}

TEST(Versions, GiveTheSameLaunches) {
  const test::TempFolder folder;
  const Workload old = Synthetic(folder.Path() / "1", SyntheticTrace::As::kProfileOfVersion1);
  const Workload now = Synthetic(folder.Path() / "2", SyntheticTrace::As::kProfile);
  ASSERT_EQ(now.dispatches.size(), 160 * SyntheticTrace::kKernelsPerStep);
  EXPECT_EQ(Column(now, &Dispatch::start_ns), Column(old, &Dispatch::start_ns));
  EXPECT_EQ(Column(now, &Dispatch::duration_ns), Column(old, &Dispatch::duration_ns));
  EXPECT_EQ(Column(now, &Dispatch::launch), Column(old, &Dispatch::launch));
  EXPECT_EQ(now.passes.at(1).dispatches, old.passes.at(1).dispatches);
  for (const Workload* workload : {&old, &now}) {
    EXPECT_THAT(workload->range_stacks[workload->dispatches.back().ranges],
                ElementsAre("step", "backward"));
    EXPECT_EQ(IdsOnTimeline(*workload), Column(*workload, &Dispatch::id));
    const auto summary = Summarize(*timeline::TimelineOf(std::make_shared<Workload>(*workload)));
    EXPECT_EQ(summary.disturbed_launches, 2 * SyntheticTrace::kKernelsPerStep);
  }
}

TEST(RanksInSeparateFolders, ShareOneTimeline) {
  const test::TempFolder folder;
  for (const char* rank : {"new/rank0", "new/rank1"})
    SyntheticTrace{4, 1, SyntheticTrace::As::kProfile}.Write(folder.Path() / rank);
  const Workload job = ImportWorkload(folder.Path() / "new");
  ASSERT_TRUE(job.timeline);
  EXPECT_EQ(IdsOnTimeline(job).size(), 8 * SyntheticTrace::kKernelsPerStep);
  const timeline::Summary summary = Summarize(*job.timeline, {.ranks = {1}});
  EXPECT_EQ(summary.process_count, 1);
  EXPECT_EQ(summary.disturbed_launches, 2 * SyntheticTrace::kKernelsPerStep);

  for (const char* rank : {"old/rank0", "old/rank1"})
    SyntheticTrace{4, 1, SyntheticTrace::As::kProfileOfVersion1}.Write(folder.Path() / rank);
  EXPECT_TRUE(ImportWorkload(folder.Path() / "old").has_true_gaps);
}

TEST(LargeJob, SaysThatItsTotalsLeaveOutTheTimeline) {
  const test::TempFolder folder;
  SyntheticTrace{3, 9, SyntheticTrace::As::kProfile}.Write(folder.Path());
  const auto none = [](const Device&) { return [](std::string_view) { return false; }; };
  EXPECT_THAT(ImportWorkload(folder.Path(), {.wanted_totals = none}).notes,
              ElementsAre(Field(&Note::code, "no_timeline")));
  EXPECT_TRUE(ImportWorkload(folder.Path()).timeline);
}

class Merged : public testing::Test {
 protected:
  Merged() {
    SyntheticTrace{.steps = 4, .ranks = 2}.Write(Path("trace"));
    SyntheticTrace{4, 2, SyntheticTrace::As::kProfile}.Write(Path("profile"));
    SyntheticTrace{4, 2, SyntheticTrace::As::kProfileOfVersion1}.Write(Path("old"));
  }

  fs::path Path(const std::string& name) const { return folder_.Path() / name; }

  Workload Merge(const std::string& first, const std::string& second) const {
    WriteNativeWorkload(MergeWorkloads({ImportWorkload(Path(first)), ImportWorkload(Path(second))}),
                        Path(first + second));
    return ImportWorkload(Path(first + second));
  }

  test::TempFolder folder_;
};

TEST_F(Merged, KeepsTheFirstTimeline) {
  for (const auto& [first, second, kept] : {std::tuple("profile", "trace", "profile"),
                                            {"trace", "profile", "trace"},
                                            {"old", "trace", "trace"}}) {
    const Workload merged = Merge(first, second);
    const Workload source = ImportWorkload(Path(kept));
    const timeline::Summary summary = Summarize(*merged.timeline);
    const timeline::Summary expected = Summarize(*source.timeline);
    EXPECT_EQ(summary.event_count, expected.event_count);
    EXPECT_EQ(summary.disturbed_ns, expected.disturbed_ns);
    EXPECT_EQ(summary.gpu_uses.ns, expected.gpu_uses.ns);
    EXPECT_EQ(Column(merged, &Dispatch::start_ns), Column(source, &Dispatch::start_ns));
    EXPECT_THAT(Column(merged, &Dispatch::stream), testing::Each(7));
    EXPECT_THAT(IdsOnTimeline(merged), testing::UnorderedElementsAreArray(IdsOnTimeline(source)));
    EXPECT_EQ(merged.passes.size(), 2);
  }
}

TEST_F(Merged, OpensWithANoteWithoutItsEvents) {
  Merge("profile", "trace");
  fs::resize_file(Path("profiletrace/timeline/events-0.rec"), 100);
  const Workload merged = ImportWorkload(Path("profiletrace"));
  EXPECT_FALSE(merged.timeline);
  EXPECT_EQ(merged.dispatches.size(), 8 * SyntheticTrace::kKernelsPerStep);
  EXPECT_THAT(merged.notes, ElementsAre(Field(&Note::code, "partial_recording")));
}

}  // namespace
}  // namespace ridge
