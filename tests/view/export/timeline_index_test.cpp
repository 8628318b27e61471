#include "view/export/timeline_index.hpp"

#include <atomic>
#include <numeric>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/errors.hpp"
#include "view/export/made_timeline.hpp"

namespace ridge::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using enum timeline::EventKind;

// In one range, launch I lasts from 100 I for 10 ns. Its kernel begins 50 ns later and lasts 30,
// and the memory in use is I. Kernel 7777 is a longer one.
std::shared_ptr<const timeline::Timeline> Launches(int64_t count, bool is_unfinished = false) {
  MadeTimeline made;
  const uint32_t thread = made.Thread();
  const uint32_t queue = made.Queue();
  const uint32_t memory = made.Memory();
  const uint32_t shape = made.builder.GetTables().AddShape({.registers = 32});
  made.Add(thread, kRange, "run", 0, count * 100);
  for (int64_t i = 0; i < count; ++i) {
    const auto flow = static_cast<uint64_t>(i + 1);
    made.Add(thread, kCall, "launch", i * 100, i * 100 + 10, {.flow = flow});
    made.Add(queue, kKernel, i == 7777 ? "odd" : "gemm", i * 100 + 50,
             i * 100 + (i == 7777 ? 90 : 80), {.flow = flow, .detail = shape});
    made.Reading(memory, i * 100, static_cast<double>(i));
  }
  made.builder.GetFacts().is_unfinished = is_unfinished;
  return made.Finish();
}

const TimelineIndex& Index() {
  static const TimelineIndex kIndex([] { return Launches(10'000); });
  return kIndex;
}

int64_t Sum(const json& numbers) {
  const std::vector<int64_t> values = numbers;
  return std::reduce(values.begin(), values.end());
}

TEST(TimelineIndex, ListsTracksWithGpusFirst) {
  EXPECT_EQ(json::parse(Index().Tracks()), json::parse(R"({
    "duration_ns": 1000000, "events": 30001, "live": false, "revision": 1, "notes": [], "tracks": [
    {"id": 0, "group": "app 41", "name": "GPU 0 queue 7", "kind": "gpu", "rows": 1,
     "events": 10000, "unit": ""},
    {"id": 1, "group": "app 41", "name": "main 41", "kind": "thread", "rows": 2,
     "events": 10001, "unit": ""},
    {"id": 2, "group": "app 41", "name": "GPU 0 memory", "kind": "counter", "rows": 1,
     "events": 10000, "unit": "bytes"}]})"));
}

TEST(TimelineIndex, ANarrowWindowIsExactAcrossTheEndOfABlock) {
  EXPECT_EQ(json::parse(Index().Window({{}, 204'760, 204'860, 1000})), json::parse(R"({
    "start_ns": 204760, "end_ns": 204860, "resolution_ns": 1,
    "names": ["gemm", "run", "launch"], "kinds": ["kernel", "range", "call"], "tracks": [
    {"id": 0, "rows": [{"start": [204750, 204850], "duration": [30, 30], "name": [0, 0],
                        "count": [1, 1], "busy": [30, 30]}]},
    {"id": 1, "rows": [
      {"start": [0], "duration": [1000000], "name": [1], "count": [1], "busy": [1000000]},
      {"start": [204800], "duration": [10], "name": [2], "count": [1], "busy": [10]}]},
    {"id": 2, "counter": {"time": [204700, 204800], "min": [2047, 2048], "max": [2047, 2048],
                          "last": [2047, 2048]}}]})"));
}

TEST(TimelineIndex, EveryZoomKeepsCountsBusyTimeAndExtremes) {
  for (const int pixels : {1, 3, 40, 700, 8192}) {
    const json window = json::parse(Index().Window({{0, 2}, 0, 1'000'000, pixels}));
    const json& kernels = window["tracks"][0]["rows"][0];
    EXPECT_EQ(Sum(kernels["count"]), 10'000);
    EXPECT_EQ(Sum(kernels["busy"]), 300'010);
    EXPECT_LE(kernels["start"].size(), pixels * 3 / 2 + 1);
    EXPECT_GE(kernels["start"].size(), pixels / 2);
    EXPECT_EQ(window["names"].back(), "odd");
    EXPECT_EQ(window["tracks"][1]["counter"]["min"].front(), 0);
    EXPECT_EQ(window["tracks"][1]["counter"]["max"].back(), 9999);
  }
}

TEST(TimelineIndex, ACounterHasNoValueWhereItWasNotSampled) {
  const TimelineIndex index([] {
    MadeTimeline made;
    const uint32_t track = made.Memory();
    made.Add(track, kCounter, "", 0, 100, {.value = 5});
    made.Add(track, kCounter, "", 100, 200, {.value = 6});
    made.Add(track, kCounter, "", 700, 800, {.value = 7});
    made.Add(made.Thread(), kRange, "run", 0, 1000);
    return made.Finish();
  });
  const json counter = json::parse(index.Window({{1}, 0, 1000, 1000}))["tracks"][0]["counter"];
  EXPECT_EQ(counter["time"], json::parse("[0, 100, 200, 700, 800]"));
  EXPECT_EQ(counter["last"], json::parse("[5, 6, null, 7, null]"));
}

TEST(TimelineIndex, AnEventHasItsArgumentsAndLinks) {
  EXPECT_EQ(json::parse(Index().Event(0, 0, 777'760)), json::parse(R"({
    "name": "odd", "kind": "kernel", "start_ns": 777750, "duration_ns": 40,
    "arguments": {"registers": 32}, "links": [
    {"track": 1, "row": 1, "name": "launch", "kind": "call", "start_ns": 777700,
     "duration_ns": 10}]})"));
  EXPECT_EQ(json::parse(Index().Event(1, 1, 777'700))["links"][0]["name"], "odd");
  for (const std::string& none :
       {Index().Event(0, 0, 777'795), Index().Event(0, 1, 60), Index().Event(9, 0, 60)}) {
    EXPECT_EQ(none, "null");
  }
}

TEST(TimelineIndex, RefusesWindowsThatMakeNoSense) {
  EXPECT_THAT(ErrorOf([] { (void)Index().Window({{}, 2, 1}); }), HasSubstr("ends before"));
  EXPECT_THAT(ErrorOf([] { (void)Index().Window({{}, 0, 1, 0}); }), HasSubstr("1 to 8192"));
  const json widest = json::parse(Index().Window({{0}, INT64_MIN, INT64_MAX, 1}));
  EXPECT_EQ(widest["tracks"][0]["rows"][0]["count"], json{10'000});
  EXPECT_EQ(widest["resolution_ns"], uint64_t{1} << 63);
}

TEST(TimelineIndex, ASnapshotIsAsFineAsFits) {
  const std::string small = Index().Snapshot(20'000);
  EXPECT_THAT(small.size(), testing::AllOf(testing::Le(20'000), testing::Gt(9'000)));
  EXPECT_EQ(json::parse(small)["exact"], false);
  EXPECT_EQ(Sum(json::parse(small)["window"]["tracks"][0]["rows"][0]["count"]), 10'000);
  EXPECT_THAT(Index().Snapshot(2'000'000), HasSubstr(R"("exact":true)"));
  EXPECT_THAT(Index().Snapshot(600), HasSubstr("There is room for 1 of 3 tracks"));
}

TEST(TimelineIndex, FollowsARunningTraceWhileOthersRead) {
  constexpr int64_t kLast = 5;
  std::atomic<int64_t> openings = 0;
  TimelineIndex index([&] {
    const int64_t count = ++openings;
    return Launches(count * 100, count < kLast);
  });
  const auto follow = [&] {
    for (bool is_live = true; is_live; std::this_thread::yield()) {
      index.Refresh();
      is_live = json::parse(index.Tracks())["live"];
      const json window = json::parse(index.Window({{0}, 0, 1'000'000, 10}));
      EXPECT_EQ(Sum(window["tracks"][0]["rows"][0]["count"]) % 100, 0);
    }
  };
  std::thread other(follow);
  follow();
  other.join();
  index.Refresh();
  EXPECT_EQ(openings, kLast);
  EXPECT_EQ(json::parse(index.Tracks())["events"], 3 * kLast * 100 + 1);
  EXPECT_EQ(json::parse(index.Tracks())["revision"], kLast);
}

}  // namespace
}  // namespace ridge::test
