#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "store/native/layout.hpp"
#include "store/native/trace_writer.hpp"
#include "support/paths.hpp"
#include "support/private_text.hpp"
#include "support/run_ridge.hpp"
#include "support/synthetic_trace.hpp"

namespace ridge {
namespace {
namespace fs = std::filesystem;
using nlohmann::json;
using test::Outcome;
using testing::HasSubstr;
using testing::IsEmpty;
using enum timeline::EventKind;
using Arguments = std::vector<std::string>;

// A synthetic trace of four steps, 1000 ns apart and 900 long. Each launches "scale" on stream 7
// inside the range "forward", and then "=sum" on stream 9, which runs after the step's end. In the
// last one, counting disturbs that second launch.
void WriteFourSteps(const fs::path& folder) {
  using timeline::TrackKind;
  const fs::path run = native::RunFolder(native::RankFolder(folder, 0), 0);
  fs::create_directories(run);
  timeline::Tables tables;
  native::TraceWriter writer(run, tables);
  const uint32_t process = tables.AddProcess({41, 0, "app"});
  const auto track = [&](TrackKind kind, uint64_t id) {
    return tables.AddTrack({kind, process, 0, id});
  };
  const uint32_t thread = track(TrackKind::kThread, 41);
  const uint32_t clock = tables.AddTrack({TrackKind::kGpuCounter, process, 0, 0, "clock", "MHz"});
  for (int64_t step = 0; step < 4; ++step) {
    const auto add = [&](timeline::EventKind kind, uint32_t on, const std::string& name, int64_t at,
                         int64_t length, timeline::Event event = {}) {
      event.begin_ns = 1'790'000'000'000'000'000 + 1000 * step + at;
      event.duration_ns = length;
      event.track = on;
      event.name = tables.AddName(name);
      event.kind = kind;
      writer.Add(event);
    };
    const auto flow = static_cast<uint64_t>(2 * step + 1);
    add(kRange, thread, "step " + std::to_string(step), 0, 900);
    add(kRange, thread, "forward", 10, 100);
    add(kCall, thread, "launch", 20, 10, {.flow = flow});
    add(kKernel, track(TrackKind::kQueue, 7), "scale", 50, 100 + step, {.flow = flow});
    add(kCopy, track(TrackKind::kQueue, 7), "upload", 300, 64, {.value = 4096});
    add(kCounter, clock, "", 400, 0, {.value = 1500.0 + static_cast<double>(step)});
    add(kCall, thread, "launch", 800, 10, {.flow = flow + 1});
    add(kKernel, track(TrackKind::kQueue, 9), "=sum\x1b[31m", 920, 30, {.flow = flow + 1});
    if (step == 3)
      add(kPause, track(TrackKind::kProcess, 0), "", 790, 50, {.flags = timeline::kDisturbed});
  }
  writer.Finish();
  native::WriteManifest(folder, {"steps", 1});
}

Outcome Ask(const std::string& workload, const std::string& sql, Arguments options = {}) {
  options.insert(options.begin(), {"query", "-p", workload});
  options.push_back(sql);
  return test::RunRidge(options);
}

json Objects(const std::string& workload, const std::string& sql, Arguments options = {}) {
  options.insert(options.begin(), {"--output-format", "json"});
  const Outcome outcome = Ask(workload, sql, options);
  EXPECT_EQ(outcome.status, 0) << sql << outcome.err;
  return json::parse(outcome.out, nullptr, false);
}

// As CSV without the heading, with a blank between rows.
std::string RowsOf(const std::string& workload, const std::string& sql, Arguments options = {}) {
  options.insert(options.begin(), {"--output-format", "csv"});
  const Outcome outcome = Ask(workload, sql, options);
  if (outcome.status != 0) return outcome.err;
  std::string rows = outcome.out.substr(outcome.out.find('\n') + 1);
  std::ranges::replace(rows, '\n', ' ');
  return rows.substr(0, rows.size() - 1);
}

json Analysed(const std::string& workload, Arguments options = {}) {
  const test::TempFolder folder;
  options.insert(options.begin(),
                 {"analyze", "-p", workload, "--output-format", "json", "--output-name", "report"});
  const Outcome outcome = test::RunRidge(options, folder.Path());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(ReadSmallFile(folder.Path() / "report.json"))["workloads"][0];
}

class Query : public testing::Test {
 protected:
  Query() { WriteFourSteps(trace_); }

  [[nodiscard]] std::string Rows(const std::string& sql, const Arguments& options = {}) const {
    return RowsOf(trace_, sql, options);
  }
  [[nodiscard]] std::string Synthetic(uint64_t steps, int ranks = 1) const {
    test::SyntheticTrace{steps, ranks}.Write(folder_.Path() / "synthetic");
    return folder_.Path() / "synthetic";
  }

  test::TempFolder folder_;
  std::string trace_ = folder_.Path() / "steps";
  std::string profile_ = test::SourcePath("tests/fixtures/synthetic-mi200");
};

TEST_F(Query, EventsHaveTheirTimesAndPlaces) {
  EXPECT_EQ(Rows("SELECT kind, name, at_ns, duration_ns, dispatch_id, bytes, stream, step, pid "
                 "FROM events WHERE at_ns BETWEEN 1020 AND 1400"),
            "call,launch,1020,10,,,,1,41 kernel,scale,1050,101,2,,7,1,41 "
            "copy,upload,1300,64,,4096,7,1,41 counter,clock,1400,,,,,1,41");
  EXPECT_EQ(Rows("SELECT kind, at_ns, duration_ns FROM events WHERE disturbed"),
            "pause,3790,50 call,3800,");
}

TEST_F(Query, WorkBelongsToTheStepAndRangesThatLaunchedIt) {
  EXPECT_EQ(Rows("SELECT step, at_ns, duration_ns, gpu_ns FROM steps"),
            "0,0,900,194 1,1000,900,195 2,2000,900,196 3,3000,,");
  EXPECT_EQ(Rows("SELECT dispatch_id, at_ns, stream, step, c.name, p.name FROM dispatches "
                 "JOIN contexts c USING (context_id) LEFT JOIN contexts p ON p.context_id = "
                 "c.parent_id WHERE step = 1 ORDER BY 1"),
            "2,1050,7,1,forward,step 1 3,1920,9,1,step 1,");
}

TEST_F(Query, ASampleLastsUntilTheNext) {
  EXPECT_EQ(Rows("SELECT at_ns, duration_ns, name, value FROM samples", {"--from", "2000ns"}),
            "1400,1000,clock,1501 2400,1000,clock,1502 3400,,clock,1503");
}

TEST_F(Query, TheSelectionNarrowsEveryTable) {
  const std::string kernels = "SELECT dispatch_id FROM events WHERE kind = 'kernel'";
  for (const std::string& sql :
       {kernels, std::string("SELECT dispatch_id FROM dispatches ORDER BY 1")}) {
    EXPECT_EQ(Rows(sql, {"--from", "1.1us", "--to", "2100ns"}), "2 3 4");
    EXPECT_EQ(Rows(sql, {"--stream", "9"}), "1 3 5 7");
    EXPECT_EQ(Rows(sql, {"-k", "scale", "--launches", "2-3"}), "2 4");
    EXPECT_EQ(Rows(sql, {"-d", "1", "6-"}), "1 6 7");
    EXPECT_EQ(Rows(sql, {"--range", "forward", "--from", "1us"}), "2 4 6");
  }
  EXPECT_EQ(Rows("SELECT step FROM steps", {"--from", "950ns", "--to", "2us"}), "1 2");
  EXPECT_THAT(Rows(kernels, {"--stream", "8"}), HasSubstr("--stream 8"));
  EXPECT_THAT(Rows(kernels, {"-k", "scael"}), HasSubstr("no kernel matches 'scael'"));
  const std::string untimed = test::SourcePath("tests/fixtures/formats/ncu-raw");
  EXPECT_THAT(RowsOf(untimed, kernels, {"--to", "1"}), HasSubstr("has no timestamps"));
  EXPECT_EQ(RowsOf(untimed, "SELECT DISTINCT at_ns IS NULL FROM dispatches"), "1");
}

TEST_F(Query, TheWindowAndStreamsNarrowTheSummary) {
  const json timeline =
      Analysed(trace_, {"--from", "1us", "--to", "2us", "--stream", "7"})["timeline"];
  EXPECT_EQ(timeline["wall_ns"], 1000);
  EXPECT_EQ(timeline["gpu_time"]["kernels_ns"], 101);
}

TEST_F(Query, SeveralWorkloadsAreCompared) {
  EXPECT_EQ(Rows("SELECT workload_id, count(*) FROM events GROUP BY 1", {"-p", trace_}),
            "0,33 1,33");
  EXPECT_EQ(Rows("SELECT DISTINCT workload_id, speedup FROM comparisons", {"-p", trace_}), "1,1");
}

TEST_F(Query, ResultsAreThoseOfAnalyze) {
  const json kernels = Analysed(profile_)["kernels"];
  const json rows = Objects(profile_,
                            "SELECT k.name, count(*) AS count, sum(duration_ns) AS total_ns FROM "
                            "dispatches JOIN kernels k USING (kernel_id) GROUP BY kernel_id");
  ASSERT_EQ(rows.size(), kernels.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const auto& [key, value] : rows[i].items()) EXPECT_EQ(value, kernels[i][key]) << key;
  }
  // With one launch selected, its value is the selection's.
  const json one = Objects(profile_, "SELECT max(dispatch_id) AS id FROM dispatches")[0]["id"];
  EXPECT_EQ(RowsOf(profile_,
                   "SELECT DISTINCT value = avg, estimated FROM dispatch_metrics JOIN metrics "
                   "USING (name) WHERE name = 'l2.hit_rate'",
                   {"-d", one.dump()}),
            "1,0");
}

// A table made by a subquery has none of the engine's short cuts, and so is the oracle.
TEST_F(Query, ShortCutsChangeNoAnswer) {
  const std::string trace = Synthetic(4, 2);
  for (const std::string sql : {
           "SELECT count(*), sum(at_ns) FROM @",
           "SELECT name, rank, sum(duration_ns) FROM @ GROUP BY 1, 2 ORDER BY 3 DESC, 1 DESC",
           "SELECT DISTINCT kind, stream FROM @ ORDER BY stream DESC, kind",
           "SELECT kind, count(*) FROM @ WHERE at_ns > 6e6 + 0.5 AND at_ns <= '9000000' GROUP BY 1",
           "SELECT count(*) FROM @ WHERE name IN ('step', 'forward') OR at_ns < 1e5",
           "SELECT count(*) FROM @ WHERE name = 'STEP' COLLATE NOCASE",
           "SELECT sum(k.at_ns-c.at_ns) FROM @ k JOIN @ c USING (rank, flow) WHERE c.kind='call'",
           "SELECT (SELECT sum(1) FROM @ WHERE at_ns BETWEEN s.at_ns AND s.at_ns+1e6) FROM steps s",
           "SELECT (SELECT count(*) FROM @ e WHERE e.name = c.name) FROM contexts c",
           "SELECT count(*) FROM steps s JOIN @ e ON e.at_ns = s.at_ns OR e.dispatch_id = s.step",
           "SELECT count(*), count(s.step) FROM steps s RIGHT JOIN @ e ON e.at_ns = s.at_ns",
       }) {
    const auto from = [&](const std::string& table) {
      std::string text = sql;
      while (text.find('@') != std::string::npos) text.replace(text.find('@'), 1, table);
      return text;
    };
    const std::string copy = "WITH copied AS MATERIALIZED (SELECT * FROM events LIMIT -1) ";
    const std::string plain = RowsOf(trace, copy + from("copied"));
    EXPECT_THAT(plain, testing::MatchesRegex("[^:]+")) << sql;  // Neither empty nor an error.
    EXPECT_EQ(RowsOf(trace, from("events")), plain) << sql;
  }
}

// The GPU has 104 compute units, which is more than the ids 0 and 2, though as text it is less.
TEST_F(Query, AJoinComparesTextWithANumberAsSqliteDoes) {
  EXPECT_EQ(RowsOf(profile_,
                   "SELECT count(*) FROM dispatches d CROSS JOIN system_info s "
                   "ON s.value > d.dispatch_id WHERE s.value = '104' AND d.dispatch_id IN (0, 2)"),
            "2");
}

TEST_F(Query, SaysWhyThereAreNoSteps) {
  EXPECT_THAT(Ask(profile_, "SELECT * FROM steps").err, HasSubstr("has no steps"));
  EXPECT_THAT(Ask(trace_, "SELECT * FROM steps").err, IsEmpty());
}

TEST_F(Query, AnEventHasTheStreamOfItsDispatch) {
  const std::string sql =
      "SELECT DISTINCT d.stream, e.stream FROM dispatches d JOIN events e USING (dispatch_id)";
  EXPECT_EQ(RowsOf(test::SourcePath("tests/fixtures/profile-v1"), sql), ",");
  const fs::path launches =
      folder_.Write("1_kernel_trace.csv",
                    "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
                    "KERNEL_DISPATCH,2,5,1,scale,1000,2000\n");
  EXPECT_EQ(RowsOf(launches, sql), "5,5");
}

TEST_F(Query, ALongTraceHasEveryLaunch) {
  constexpr uint64_t kSteps = 540;  // Just too many launches to be held.
  const std::string trace = Synthetic(kSteps);
  const std::string launches = std::to_string(kSteps * test::SyntheticTrace::kKernelsPerStep);
  EXPECT_EQ(
      RowsOf(trace,
             "SELECT count(*), max(d.step) FROM dispatches d JOIN kernels k USING (kernel_id) "
             "JOIN events e USING (dispatch_id) WHERE e.name = k.name AND e.at_ns = d.at_ns"),
      launches + ",539");
  // These rows outgrow the memory that a scan has for them.
  EXPECT_EQ(
      RowsOf(trace,
             "SELECT kind, count(at_ns + duration_ns + flow + rank + pid + stream) FROM events "
             "GROUP BY kind HAVING kind = 'kernel'"),
      "kernel," + launches);
}

TEST_F(Query, OnlyReads) {
  const std::string file = folder_.Path() / "made.db";
  for (const std::string& sql :
       Arguments{"ATTACH '" + file + "' AS other", "VACUUM INTO '" + file + "'", "VACUUM",
                 "PRAGMA query_only = OFF", "CREATE TEMP TABLE t (a)", "DELETE FROM events",
                 "DROP TABLE kernels", "SELECT load_extension('" + file + "')", "BEGIN"}) {
    const Outcome outcome = Ask(trace_, sql);
    EXPECT_EQ(outcome.status, 2) << sql;
    EXPECT_THAT(outcome.err, HasSubstr("may only read")) << sql;
  }
  EXPECT_FALSE(fs::exists(file));
  EXPECT_EQ(Rows("-- A comment\nSELECT sum(value) FROM json_each('[1,2]'); -- Another"), "3");
  EXPECT_EQ(Rows("SELECT name FROM pragma_table_info('steps') LIMIT 2"), "workload_id step");
}

TEST_F(Query, AMistakeGetsOneError) {
  for (const auto& [sql, message] : std::vector<std::pair<std::string, std::string>>{
           {"SELEC 1", "syntax error"},
           {"SELECT * FROM launches", "no such table: launches"},
           {R"(SELECT "duration" FROM events)", "no such column: duration"},
           {R"(SELECT * FROM events WHERE kind = "copy")", "'single quotes'"},
           {"SELECT 1; SELECT 2", "one statement"},
           {"", "is empty"},
           {"SELECT json('{')", "malformed JSON"}}) {
    const Outcome outcome = Ask(trace_, sql);
    EXPECT_NE(outcome.status, 0) << sql;
    EXPECT_THAT(outcome.out, IsEmpty());
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }
  EXPECT_THAT(Ask(trace_ + "-missing", "SELECT 1").err, HasSubstr("does not exist"));
  EXPECT_THAT(Ask(trace_, "kernels", {"SELECT", "name", "FROM"}).err, HasSubstr("in quotes"));
  const Outcome piped =
      test::RunProgram({"sh", "-c", R"("$0" query -p "$1" "SELECT * FROM events" | true)",
                        test::BuildPath("ridge"), Synthetic(20)});
  EXPECT_EQ(piped.err, "ridge: cannot write to standard output: Broken pipe\n");
}

TEST_F(Query, NamesStayText) {
  const std::string sql = "SELECT name, name, NULL AS none FROM kernels WHERE kernel_id = 1";
  EXPECT_EQ(Rows(sql), "\"'=sum\x1b[31m\",\"'=sum\x1b[31m\",");
  EXPECT_THAT(Ask(trace_, sql).out,
              testing::AllOf(HasSubstr("=sum"), testing::Not(HasSubstr("\x1b"))));
  EXPECT_EQ(
      Objects(trace_, sql),
      json::parse(R"([{"name": "=sum\u001b[31m", "name:1": "=sum\u001b[31m", "none": null}])"));
  EXPECT_EQ(Objects(trace_, "SELECT 1 WHERE 0"), json::array());
}

TEST_F(Query, ShowsNothingPrivateFromAnyTable) {
  std::string all = "SELECT ''";
  const json columns = json::parse(test::RunRidge({"query", "--output-format", "json"}).out);
  for (const json& column : columns) {
    EXPECT_NE(column["meaning"], "") << column;
    if (column["type"] != "TEXT") continue;
    all += " UNION SELECT " + column["column"].dump() + " FROM " + column["table"].dump();
  }
  for (const std::string& name : test::WritePrivateRecordings(folder_.Path())) {
    const Outcome outcome = Ask(folder_.Path() / name, all);
    EXPECT_EQ(outcome.status, 0) << name << outcome.err;
    EXPECT_THAT(test::PrivateTextIn(outcome.out + outcome.err), IsEmpty()) << name;
  }
}

std::vector<std::string> QueriesOfTheManual() {
  const std::string page = ReadSmallFile(test::SourcePath("docs/query.md"));
  std::vector<std::string> queries;
  for (size_t at = 0; (at = page.find("```sql\n", at)) != std::string::npos;) {
    at += 7;
    queries.push_back(page.substr(at, page.find("```", at) - at));
  }
  return queries;
}

TEST_F(Query, EachQueryOfTheManualHasAnAnswer) {
  const std::vector<std::string> queries = QueriesOfTheManual();
  ASSERT_EQ(queries.size(), 10);
  for (const std::string& sql : queries) {
    const bool needs_counters = sql.find("dispatch_metrics") != std::string::npos;
    EXPECT_NE(Objects(trace_, sql).empty(), !needs_counters) << sql;
    EXPECT_TRUE(!Objects(profile_, sql).empty() || !needs_counters) << sql;
  }
  EXPECT_EQ(RowsOf(trace_, queries[5]), "upload,4,16384,64");
}

TEST_F(Query, ARecordedProfileSaysWhichValuesAreEstimates) {
  const fs::path recording = test::SharedPath("field/recordings/resnet");
  if (!fs::exists(recording)) GTEST_SKIP() << "no recording at " << recording;
  EXPECT_EQ(RowsOf(recording,
                   "SELECT estimated, min(value) >= 0 FROM dispatch_metrics "
                   "WHERE name = 'l2.hit_rate' GROUP BY 1"),
            "0,1 1,1");
}

}  // namespace
}  // namespace ridge
