#include <random>

#include <gmock/gmock.h>

#include "analysis/program/summary.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "collect/job/recording_gate.hpp"
#include "import/import.hpp"
#include "record/event_codec.hpp"
#include "store/native/layout.hpp"
#include "store/native/trace_writer.hpp"
#include "store/workload/selection.hpp"
#include "support/paths.hpp"
#include "support/synthetic_trace.hpp"

namespace ridge::timeline {
namespace {

namespace fs = std::filesystem;

std::vector<Event> InOrder(const Timeline& timeline, const Window& window = {}) {
  std::vector<Event> all;
  timeline.ReadInOrder(window, [&](std::span<const Event> events) {
    all.insert(all.end(), events.begin(), events.end());
  });
  return all;
}

TEST(EventCodec, KeepsEveryField) {
  const std::vector<Event> events{
      {1'790'000'000'000'000'000, 5, uint64_t{1} << 60, 0.1, 1, 2, 3, 4, EventKind::kCopy,
       kPageable},
      {1'790'000'000'000'000'000, 0, 0, -1e300, UINT32_MAX, 0, 0, 0, EventKind::kCounter},
      {1'790'000'000'000'000'007, int64_t{1} << 50, 7, 0, 0, UINT32_MAX, 0, 9, EventKind::kKernel}};
  EXPECT_EQ(record::DecodeEvents(record::EncodeEvents(events)), events);
}

TEST(EventCodec, SkipsWhatALaterVersionAdds) {
  using namespace std::string_literals;
  // Begins 5 and 7, kinds 99 and 7, and a column 15.
  EXPECT_EQ(record::DecodeEvents("\x0a\x02\x05\x02\x1a\x02\x63\x07\x7a\x02\x01\x01"s),
            (std::vector<Event>{{.begin_ns = 7, .kind = EventKind::kRange}}));
  EXPECT_THROW(record::DecodeEvents("\x0a\x02\x05\x02\x12\x01\x01"s), Error);
}

class StoredTrace : public ::testing::Test {
 protected:
  StoredTrace() {
    fs::create_directories(run_);
    native::WriteManifest(folder_.Path(), {"test"});
    tables_.AddTrack({.kind = TrackKind::kThread, .process = tables_.AddProcess({1})});
  }

  test::TempFolder folder_;
  fs::path run_ = folder_.Path() / "rank-0/run-0";
  Tables tables_;
};

TEST_F(StoredTrace, GivesLateEventsInOrderAndByWindow) {
  native::TraceWriter writer(run_, tables_);
  std::minstd_rand random(1);
  std::vector<Event> events;
  for (int64_t i = 0; i < 100'000; ++i) {
    const int64_t duration_ns = static_cast<int64_t>(random()) % (i % 1000 == 0 ? 1'000'000 : 100);
    events.push_back({.begin_ns = 2'000'000 + 10 * i - duration_ns,
                      .duration_ns = duration_ns,
                      .kind = EventKind::kRange});
    writer.Add(events.back());
  }
  writer.Finish();
  std::ranges::sort(events, ComesBefore);
  const auto timeline = OpenTimeline(folder_.Path());
  EXPECT_TRUE(InOrder(*timeline) == events);
  const Window window{2'500'000, 2'501'000};
  std::erase_if(events, [](const Event& event) {
    return event.begin_ns > 2'501'000 || event.End() < 2'500'000;
  });
  EXPECT_TRUE(InOrder(*timeline, window) == events);
}

TEST_F(StoredTrace, RingKeepsTheLatestTimeAndLittleMoreOnDisk) {
  native::TraceWriter writer(run_, tables_, 1000);
  for (int64_t time_ns = 10; time_ns < 100'000; time_ns += 10) {
    writer.Add({.begin_ns = time_ns, .duration_ns = 5, .kind = EventKind::kCall});
    if (time_ns % 100 == 0) writer.Flush();
    ASSERT_LE(native::EventFiles(run_).size(), 6);
  }
  writer.Add({.begin_ns = 1, .duration_ns = 99'999, .kind = EventKind::kRange});
  writer.Finish();
  const std::vector<Event> events = InOrder(*OpenTimeline(folder_.Path()));
  ASSERT_EQ(events.size(), 101);
  EXPECT_EQ(events[0], (Event{.begin_ns = 99'000,
                              .duration_ns = 1000,
                              .kind = EventKind::kRange,
                              .flags = kUnfinished}));
  EXPECT_EQ(events[1].begin_ns, 99'000);
  EXPECT_EQ(events.back().begin_ns, 99'990);
}

TEST_F(StoredTrace, KeepsWhatLiesBeforeDamage) {
  native::TraceWriter writer(run_, tables_);
  for (const int64_t time_ns : {10, 20}) {
    writer.Add({.begin_ns = time_ns, .kind = EventKind::kMark});
    writer.Flush();
  }
  const fs::path file = native::EventFile(run_, 0);
  std::string bytes = ReadSmallFile(file);
  WriteFile(file, bytes.substr(0, bytes.size() - 1));
  auto timeline = OpenTimeline(folder_.Path());
  EXPECT_EQ(InOrder(*timeline).size(), 1);
  EXPECT_TRUE(timeline->GetFacts().is_unfinished);

  writer.Finish();
  bytes.back() ^= 1;
  WriteFile(file, bytes);
  timeline = OpenTimeline(folder_.Path());
  EXPECT_EQ(InOrder(*timeline).size(), 1);
  EXPECT_EQ(timeline->GetTables().Notes().at(0).code, "corrupt_file");
}

TEST(LongTrace, TakesAtMost16BytesAnEventAndAddsUpAlikeFromTotals) {
  const test::TempFolder folder;
  test::SyntheticTrace{.steps = 300, .ranks = 2}.Write(folder.Path());
  uintmax_t bytes = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder.Path())) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  EXPECT_LE(bytes, 16 * 600'000);

  const Workload whole = ImportWorkload(folder.Path());
  EXPECT_EQ(Summarize(*whole.timeline).event_count, 600'000);
  const Workload totals = ImportWorkload(folder.Path(), {.long_trace_as_totals = true});
  EXPECT_EQ(whole.dispatches.size(), 600 * 496);
  EXPECT_EQ(totals.dispatches.size(), 80);
  EXPECT_EQ(totals.LaunchCount(), 600 * 496);
  double first_kernel_ns = 0;
  for (const Dispatch& dispatch : whole.dispatches)
    first_kernel_ns += dispatch.kernel == 0 ? dispatch.duration_ns : 0;
  EXPECT_EQ(totals.dispatches[0].duration_ns, first_kernel_ns);
}

TEST(LongTrace, HoldsOnlyTheSelectedLaunches) {
  const test::TempFolder folder;
  test::SyntheticTrace{.steps = 530}.Write(folder.Path());
  const Workload whole = ImportWorkload(folder.Path());
  for (const Selection& selection :
       {Selection{.kernels = {"2"}, .launches = {"5-9"}}, Selection{.from = "1s", .to = "1.1s"}}) {
    const Workload part = ImportWorkload(folder.Path(), {.selection = &selection});
    const Selected expected = Select(whole, selection);
    EXPECT_EQ(part.LaunchCount(), 530 * 496);
    EXPECT_EQ(Select(part, selection).kernel_rows, expected.kernel_rows);
    ASSERT_EQ(part.dispatches.size(), expected.dispatches.size());
    for (const DispatchIndex i : Select(part, selection).dispatches)
      ASSERT_EQ(part.dispatches[i].id, expected.dispatches[i]);
  }
}

TEST(TraceOfManyRanks, SaysThatMoreIsLostThanItNames) {
  const test::TempFolder folder;
  test::SyntheticTrace{.ranks = 6}.Write(folder.Path());
  for (int rank = 1; rank < 6; ++rank)
    fs::resize_file(folder.Path() / Format("rank-{}/run-0/events-0.rec", rank), 0);
  const std::vector<Note> notes = ImportWorkload(folder.Path()).notes;
  ASSERT_EQ(notes.size(), 4);
  EXPECT_EQ(notes.back().message, "More notes of the same kind are left out.");
}

// Recorded from `traced_program gpu` by the first version that traced.
TEST(RecordedTrace, StillOpensWhole) {
  const Workload workload = ImportWorkload(test::SourcePath("tests/fixtures/trace-v1"));
  EXPECT_EQ(workload.dispatches.size(), 5);
  EXPECT_EQ(workload.kernels.at(0).name, "first(float*)");
  EXPECT_EQ(workload.shapes.at(0).grid_size, 256);
  EXPECT_TRUE(workload.notes.empty());
  EXPECT_EQ(Summarize(*workload.timeline).ranges.at(0).gpu_ns, 15'000);
}

using Times = std::pair<int64_t, int64_t>;

std::optional<Times> Cut(const collect::RecordingGate& gate, int64_t begin_ns, int64_t end_ns) {
  Event event{.begin_ns = begin_ns, .duration_ns = end_ns - begin_ns};
  if (!gate.Cut(event)) return std::nullopt;
  EXPECT_EQ(event.flags == kUnfinished, event.duration_ns != end_ns - begin_ns);
  return Times(event.begin_ns, event.End());
}

TEST(RecordingGate, CutsToPeriodicWindows) {
  collect::RecordingGate gate({.schedule = {.first_ns = 100, .duration_ns = 10, .period_ns = 50}});
  EXPECT_EQ(Cut(gate, 0, 99), std::nullopt);
  EXPECT_EQ(Cut(gate, 152, 158), Times(152, 158));
  EXPECT_EQ(Cut(gate, 161, 199), std::nullopt);
  EXPECT_EQ(Cut(gate, 120, 240), Times(150, 210));
  EXPECT_TRUE(gate.TakePausesBefore(105).empty());
  const std::vector<Window> pauses = gate.TakePausesBefore(205);
  ASSERT_EQ(pauses.size(), 2);
  EXPECT_EQ(Times(pauses[1].begin_ns, pauses[1].end_ns), Times(160, 200));
  EXPECT_TRUE(gate.TakePausesBefore(206).empty());
}

TEST(RecordingGate, NeedsTheScheduleTheProgramAndARangeAtOnce) {
  collect::RecordingGate gate({.schedule = {.duration_ns = 100}, .paused = true, .ranges = {"a"}});
  gate.CountRange(+1, 10);
  gate.SetOpenByProgram(true, 20);
  gate.CountRange(+1, 25);
  gate.CountRange(-1, 30);
  gate.CountRange(-1, 40);
  gate.CountRange(+1, 90);
  EXPECT_EQ(Cut(gate, 0, 60), Times(20, 40));
  EXPECT_EQ(Cut(gate, 50, 80), std::nullopt);
  EXPECT_EQ(Cut(gate, 50, 500), Times(90, 100));
}

}  // namespace
}  // namespace ridge::timeline
