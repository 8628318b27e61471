// Other tools' traces as timelines.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <protozero/pbf_writer.hpp>
#include <sqlite3.h>
#include <zlib.h>

#include "base/file.hpp"
#include "import/import.hpp"
#include "store/timeline/event_store.hpp"
#include "store/timeline/kind_names.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"
#include "support/run_ridge.hpp"
#include "view/export/viewers.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using timeline::Event;

// "track|kind name|begin-end", then the flow, value and flags that are not 0.
std::vector<std::string> LinesOf(const fs::path& path) {
  const auto trace = OpenTimeline(path);
  const timeline::Tables& tables = trace->GetTables();
  const int64_t origin_ns = trace->GetFacts().span.begin_ns;
  std::vector<std::string> lines;
  trace->ReadInOrder({}, [&](std::span<const Event> events) {
    for (const Event& event : events) {
      std::string& line = lines.emplace_back(
          Format("{}|{} {}|{}-{}", tables.TrackLabel(event.track), timeline::NameOf(event.kind),
                 tables.Names()[event.name], event.begin_ns - origin_ns, event.End() - origin_ns));
      if (event.flow != 0) line += Format(" flow {}", event.flow);
      if (event.value != 0) line += Format(" value {}", event.value);
      if (event.flags != 0) line += Format(" flags {}", event.flags);
    }
  });
  return lines;
}

void ExpectTheSampleTrace(const fs::path& path, const std::string& copied) {
  EXPECT_THAT(LinesOf(path), ElementsAreArray<std::string>({
                                 "Thread 7|range step|0-450",
                                 "GPU 3 memory in use|allocate |100-100 value 4096",
                                 "GPU 3 memory in use|counter |100-100 value 4096",
                                 "Host memory for GPUs|allocate |200-200 value 64",
                                 "Host memory for GPUs|counter |200-200 value 64",
                                 "Thread 7|call hipLaunchKernel|300-400 flow 3",
                                 "Thread 7|wait hipDeviceSynchronize|500-1500 flow 4",
                                 "GPU 3 queue 2|kernel gemm|1000-1400 flow 3",
                                 "GPU 3 copies|copy Device to host|1600-1700 flow 5" + copied,
                                 "GPU 3 memory in use|free |1800-1800 value 4096",
                                 "GPU 3 memory in use|counter |1800-1800",
                                 "Thread 7|mark saved|1900-1900",
                             }));
  const Workload workload = ImportWorkload(path);
  EXPECT_THAT(Ids(workload), ElementsAre(1));
  ASSERT_TRUE(workload.timeline);
  const timeline::Tables& tables = workload.timeline->GetTables();
  EXPECT_EQ(workload.dispatches[0].stream, 2);
  std::vector<std::pair<uint64_t, std::string>> launches;
  workload.timeline->ReadInOrder({}, [&](std::span<const Event> events) {
    for (const Event& event : events) {
      if (event.launch != 0)
        launches.emplace_back(event.launch, tables.TrackLabel(event.thread - 1));
    }
  });
  EXPECT_THAT(launches, ElementsAre(testing::Pair(workload.dispatches[0].launch, "Thread 7")));
  ASSERT_EQ(tables.Processes().size(), 1);
  EXPECT_EQ(tables.Processes()[0].pid, 41);
  EXPECT_EQ(tables.Shapes().back(), (timeline::Shape{4, 4, 1, 16, 8, 1, 512, 0, 0, 0, 0, 2048}));
}

TEST(Rocprofv3Trace, IsTheSameInAllThreeForms) {
  ExpectTheSampleTrace(Sample("formats/rocprofv3-trace-csv").Path(), "");
  const Sample json("formats/rocprofv3-trace-json");
  ExpectTheSampleTrace(json.Path(), " value 256");
  // With sorted keys, records come before what they refer to.
  json.Write("41_results.json", nlohmann::json::parse(json.Read("41_results.json")).dump());
  ExpectTheSampleTrace(json.Path(), " value 256");

  const Sample rocpd("formats/rocpd-trace");
  sqlite3* database = nullptr;
  sqlite3_open((rocpd.Path() / "41_results.db").c_str(), &database);
  sqlite3_exec(database, rocpd.Read("41_results.sql").c_str(), nullptr, nullptr, nullptr);
  sqlite3_close(database);
  ExpectTheSampleTrace(rocpd.Path(), " value 256");
}

TEST(Rocprofv3Trace, TakesTheSizesOfCopiesFromTheJsonBesideItsCsv) {
  const Sample sample("formats/rocprofv3-trace-csv");
  sample.Write("41_results.json", Sample("formats/rocprofv3-trace-json").Read("41_results.json"));
  ExpectTheSampleTrace(sample.Path(), " value 256");
}

TEST(Rocprofv3Trace, NeedsNoKernelsAndSetsAsideRoundedTimes) {
  const Sample sample("formats/rocprofv3-trace-csv");
  sample.Remove("41_kernel_trace.csv");
  sample.Replace("41_hip_api_trace.csv", "1500,2500", "1.5E+03,2.5E+03");
  EXPECT_EQ(LinesOf(sample.Path()).size(), 10);
  EXPECT_THAT(Notes(ImportWorkload(sample.Path())), HasSubstr("1 record with no sound times"));
}

TEST(Rocprofv3Trace, ARowOfTotalsIsNoEvent) {
  const Sample sample("formats/rocprofv3-trace-csv");
  sample.Replace("41_hip_api_trace.csv", "2500\n", "2500\nTotal,,,,,2800,3900\n");
  ExpectTheSampleTrace(sample.Path(), "");
  EXPECT_THAT(Notes(ImportWorkload(sample.Path()), "malformed_rows"), HasSubstr("line 4"));
}

TEST(Rocprofv3Trace, ACountedRunIsNotSummarisedAsATrace) {
  const Sample sample("formats/rocprofv3-csv");
  EXPECT_TRUE(OpenTimeline(sample.Path())->GetFacts().has_counters);
  EXPECT_FALSE(ImportWorkload(sample.Path()).timeline);
}

// rocprofv3 wrote one run in both forms, the second with Perfetto's own library.
TEST(Rocprofv3Trace, ARecordedPerfettoFileAgreesWithItsCsv) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto slices_of = [](const fs::path& path) {
    std::vector<std::tuple<int64_t, int64_t, timeline::EventKind, uint64_t>> slices;
    OpenTimeline(path)->ReadInOrder({}, [&](std::span<const Event> events) {
      for (const Event& event : events) {
        if (IsSlice(event.kind))
          slices.emplace_back(event.begin_ns, event.duration_ns, event.kind, event.flow);
      }
    });
    return slices;
  };
  const fs::path file = SharedPath("workloads/v3-api-trace/output_results.pftrace");
  EXPECT_EQ(slices_of(file).size(), 733);
  EXPECT_EQ(slices_of(file), slices_of(file.parent_path()));
  EXPECT_THAT(Durations(ImportWorkload(file)), ElementsAre(4'513'902));
}

TEST(ChromeTrace, ReadsTorchProfilersConventions) {
  const Sample sample("formats/chrome");
  const std::vector<std::string> expected = {
      "main 41|range step|0-30000",
      "main 41|range aten::mm|1000-6000 flags 128",
      "main 41|call cudaLaunchKernel|2000-5000 flow 27",
      "io|range load|3000-9000",
      "main 41|wait cudaStreamSynchronize|8000-23000 flow 29",
      "GPU 2 stream 7|kernel gemm|10001-14929 flow 27",
      "GPU 2 stream 7|copy Memcpy HtoD (Pageable -> Device)|20000-22000 flow 28 value 256 flags 1",
      "main 41|mark saved|25000-25000",
      "heap used_bytes|counter |26000-26000 value 1024"};
  EXPECT_EQ(LinesOf(sample.Path()), expected);

  const Workload workload = ImportWorkload(sample.Path());
  EXPECT_EQ(Notes(workload), "");
  EXPECT_EQ(workload.timeline->GetTables().Processes().size(), 1);
  EXPECT_EQ(workload.devices[0].model + " " + workload.devices[0].arch, "H200 sm_90");
  ASSERT_EQ(workload.dispatches.size(), 1);
  EXPECT_EQ(workload.dispatches[0].rank, 3);
  EXPECT_EQ(workload.shapes[workload.dispatches[0].shape].grid_size, 1024);
  EXPECT_THAT(workload.range_stacks[workload.dispatches[0].ranges], Contains("step"));

  const std::string text = "\xEF\xBB\xBF\r\n" + sample.Read("step.json");
  gzFile packed = gzopen((sample.Path() / "any name").c_str(), "wb");
  gzwrite(packed, text.data(), text.size());
  gzclose(packed);
  EXPECT_EQ(LinesOf(sample.Path() / "any name"), expected);
  EXPECT_THAT(RunRidge({"analyze", "-p", sample.Path() / "any name"}).out,
              AllOf(HasSubstr("gemm"), HasSubstr("H200")));
}

TEST(ChromeTrace, NamesTheStreamAndGuessesNoMaker) {
  const TempFolder folder;
  const auto import = [&](const std::string& call) {
    return ImportWorkload(folder.Write("t.json", R"({"traceEvents": [
        {"ph": "M", "name": "thread_name", "pid": 0, "tid": 20, "args": {"name": "stream 20 "}},
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 20, "ts": 5, "dur": 1},
        {"ph": "X", "cat": "cuda_runtime", "pid": 9, "tid": 9, "ts": 1, "dur": 1, "name": ")" +
                                                     call + "\"}]}"));
  };
  const Workload unknown = import("launch");
  EXPECT_EQ(unknown.dispatches.at(0).stream, 20);
  EXPECT_EQ(unknown.devices.at(0).maker, Maker::kUnknown);
  EXPECT_EQ(unknown.devices.at(0).api, GpuApi::kUnknown);
  EXPECT_EQ(import("hipLaunchKernel").devices.at(0).maker, Maker::kAmd);
  EXPECT_EQ(import("cudaLaunchKernel").devices.at(0).api, GpuApi::kCuda);
}

TEST(ChromeTrace, TakesIdsWrittenAsFloatsAndATrailingComma) {
  const Sample sample("formats/chrome");
  const std::vector<std::string> expected = LinesOf(sample.Path());
  sample.Replace("step.json", R"("E", "pid": 41, "tid": 41)", R"("E", "pid": 41.0, "tid": 41.0)");
  sample.Replace("step.json", R"("correlation": 27,)", R"("correlation": 27.0,)");
  sample.Replace("step.json", "}]}", "},]}");
  EXPECT_EQ(LinesOf(sample.Path()), expected);
  EXPECT_EQ(Notes(ImportWorkload(sample.Path())), "");
}

TEST(ChromeTrace, FilesNamedAfterRanksAreOneJob) {
  const TempFolder folder;
  const std::string text = Sample("formats/chrome").Read("step.json");
  folder.Write("rank-0.json", text);
  folder.Write("rank-1.json", text);
  const Workload job = ImportWorkload(folder.Path());
  ASSERT_EQ(job.dispatches.size(), 2);
  EXPECT_EQ(job.dispatches[1].rank, 1);
  folder.Write("other.json", text);
  EXPECT_THAT(ErrorOf([&] { ImportWorkload(folder.Path()); }), HasSubstr("other.json"));
}

TEST(ChromeTrace, DamageCostsOnlyWhatItTouches) {
  const TempFolder folder;
  const fs::path file = folder.Write("t.json", R"([
    {"ph": "B", "name": "open", "pid": "host", "tid": "loop", "ts": 1},
    {"ph": "X", "name": "sound", "pid": 1, "tid": 1, "ts": "2", "dur": 1e0},
    {"ph": "X", "name": "no time", "pid": 1, "tid": 1, "dur": 1},
    {"ph": "X", "name": "too long", "pid": 1, "tid": 1, "ts": 1, "dur": 1e30},
    {"ph": "E", "pid": 1, "tid": 1, "ts": 5},
    {"ph": "O", "name": "object", "pid": 1, "tid": 1, "ts": 1},
    {"ph": "X", "name": "cut)");
  EXPECT_THAT(LinesOf(file),
              ElementsAre("loop|range open|0-2000 flags 4", "Thread 1|range sound|1000-2000"));
  EXPECT_THAT(Notes(ImportWorkload(file)),
              AllOf(HasSubstr("breaks off"), HasSubstr("3 events set aside"),
                    HasSubstr("1 event left out")));
  EXPECT_THAT(ErrorOf([&] { OpenTimeline(folder.Write("t.json", R"({"traceEvents": []})")); }),
              HasSubstr("t.json holds no slice"));
}

TEST(PerfettoTrace, FollowsClocksSequencesAndCompression) {
  SKIP_WITHOUT_PROTOC();
  const TempFolder folder;
  const std::string bytes =
      Protoc("encode", SourcePath("tests/fixtures/formats/perfetto/clocks.textproto"));
  const std::vector<std::string> expected = {
      "worker 42|range task|0-5000", "network|range request|1000-8000",
      "received|counter |2000-2000 value 1024", "worker 42|range task|9000-10000 flags 4",
      "received|counter |10000-10000 value 3072"};
  EXPECT_EQ(LinesOf(folder.Write("t.pftrace", bytes)), expected);
  EXPECT_EQ(OpenTimeline(folder.Path())->GetTables().Processes().size(), 1);

  std::string deflated(compressBound(bytes.size()), 0);
  uLongf size = deflated.size();
  compress(reinterpret_cast<Bytef*>(deflated.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  std::string packet;
  std::string trace;
  protozero::pbf_writer(packet).add_bytes(50, deflated.data(), size);
  protozero::pbf_writer(trace).add_message(1, packet);
  EXPECT_EQ(LinesOf(folder.Write("t.pftrace", trace)), expected);

  const fs::path cut = folder.Write("t.pftrace", bytes.substr(0, bytes.size() - 1));
  EXPECT_EQ(LinesOf(cut).size(), 4);
  EXPECT_THAT(Notes(ImportWorkload(cut)), HasSubstr("breaks off"));
}

TEST(EventStore, SortsMoreThanItHoldsInMemory) {
  constexpr int64_t kCount = 600'000;
  timeline::EventStore store;
  for (int64_t i = 0; i < kCount; ++i) store.Add({.begin_ns = i * 7919 % kCount});
  store.Seal();
  int64_t next = 10;
  store.ReadInOrder({.begin_ns = next}, [&](std::span<const Event> events) {
    for (const Event& event : events) next += event.begin_ns == next;
  });
  EXPECT_EQ(next, kCount);
}

}  // namespace
}  // namespace ridge::test
