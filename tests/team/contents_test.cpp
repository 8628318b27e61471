// What goes into the store, and what comes back.
#include "base/file.hpp"
#include "base/text.hpp"
#include "import/import.hpp"
#include "record/code_store.hpp"
#include "record/hash.hpp"
#include "store/native/inventory.hpp"
#include "store/native/kept_code.hpp"
#include "store/native/native.hpp"
#include "support/synthetic_trace.hpp"
#include "team/names.hpp"
#include "team/store_test.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using mongo::Document;
using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using testing::UnorderedElementsAre;

TEST_F(Store, AnalysisFromTheDatabaseEqualsAnalysisOfTheFolder) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const fs::path& folder :
       {SharedPath("workloads/vcopy-mi200"), SharedPath("workloads/vcopy-mi300x-long"),
        SharedPath("workloads/v3-multipass"), SharedPath("workloads/v3-api-trace"),
        SharedPath("workloads/ncu-gemm"), SourcePath("examples/workloads/tour")}) {
    SCOPED_TRACE(folder);
    team_ += "x";
    ASSERT_THAT(Import(folder), Says("Imported"));
    EXPECT_TRUE(Report(Stored()) == Report(folder));
    ASSERT_THAT(Import(folder, {"--with-private", "--overwrite"}), Says("Replaced"));
    EXPECT_TRUE(FilesIn(Export({"--with-private"})) == FilesIn(folder));
  }
}

TEST_F(Store, ALossIsToldOnImportAndOnEveryReading) {
  const fs::path workload = scratch_.Path() / "w";
  fs::copy(SourcePath("tests/fixtures/isa/slow-line"), workload, fs::copy_options::recursive);
  for (const char* run : {"rank-0/run-0", "rank-0/run-1"}) native::WriteInventory(workload / run);
  ASSERT_THAT(Import(workload), Says("Imported"));
  EXPECT_THAT(Report(Stored()), Not(HasSubstr("partial_recording")));
  fs::remove_all(workload / "rank-0/run-1");
  EXPECT_THAT(Import(workload, {"--overwrite"}), Says("rank-0/run-1 is missing"));
  EXPECT_THAT(Report(Stored()), HasSubstr("rank-0/run-1 is missing"));
}

TEST_F(Store, OneRunAmongOthersIsStoredAlone) {
  const Sample folder("formats/rocprofv3-csv");
  const auto files = FilesIn(folder.Path());
  folder.Write("other_kernel_trace.csv", folder.Read("41_kernel_trace.csv"));
  const fs::path file = folder.Path() / "41_counter_collection.csv";
  ASSERT_THAT(Import(file), Says("3 dispatches"));
  EXPECT_TRUE(Report(Stored()) == Report(file));
  EXPECT_EQ(FilesIn(Export()), files);
}

TEST_F(Store, ATraceComesBackWhole) {
  SyntheticTrace{.steps = 3, .ranks = 2}.Write(scratch_.Path() / "train/H100");
  ASSERT_THAT(Import(scratch_.Path() / "train"), Says("2976 dispatches"));
  EXPECT_TRUE(Report(Stored()) == Report(scratch_.Path() / "train"));
  EXPECT_TRUE(FilesIn(Export()) == FilesIn(scratch_.Path() / "train/H100"));

  // And so does a viewer's file, which is known only by its contents.
  const fs::path viewed = scratch_.Path() / "viewed";
  ASSERT_THAT(Ridge({"export", "-p", Stored(), "--format", "chrome", "-o", viewed / "trace.json"}),
              Says("Wrote"));
  team_ += "x";
  ASSERT_THAT(Import(viewed), Says("2976 dispatches"));
  EXPECT_TRUE(FilesIn(Export()) == FilesIn(viewed));
}

TEST_F(Store, ProfilesAndMergesKeepTheirTimelines) {
  for (const std::string name : {"profile-v2", "merge-v2"}) {
    const fs::path folder = SourcePath("tests/fixtures/" + name);
    team_ += "x";
    ASSERT_THAT(Import(folder), Says("12 dispatches"));
    EXPECT_THAT(Report(Stored()), HasSubstr("main_phase"));
    EXPECT_TRUE(Report(Stored()) == Report(folder)) << name;
  }
}

TEST_F(Store, KeptKernelCodeSurvivesAMerge) {
  const std::string image = "\177ELF and the rest";
  const uint64_t id = record::Hash(image);
  record::CodeWriter(scratch_.Path() / "code").Store(id, image);
  Workload workload = ImportWorkload(Mi200().Path());
  workload.code_objects = {{id, {"copy"}, record::CodeFile(scratch_.Path() / "code", id)}};
  WriteNativeWorkload(workload, scratch_.Path() / "with-code");
  ASSERT_THAT(Import(Mi200("SQ_INSTS").Path()), Says("Imported"));
  EXPECT_THAT(Ridge({"isa", Stored()}), FailsWith(1, "holds no kernel code"));
  ASSERT_THAT(Import(scratch_.Path() / "with-code"), Says("Merged"));
  EXPECT_EQ(ReadCodeObject(ImportWorkload(Export()).code_objects.at(0)), image);
}

TEST_F(Store, AnyFileOfANativeWorkloadComesBackWhateverItsSize) {
  fs::copy(SourcePath("examples/workloads/triad"), scratch_.Path() / "in",
           fs::copy_options::recursive);
  std::string large;
  for (int i = 0; large.size() < size_t{17} << 20; ++i) large += std::to_string(i) + '\0';
  scratch_.Write("in/code/a.b $c.bin", large);
  scratch_.Write("in/rank-0/finished", "");
  ASSERT_THAT(Import(scratch_.Path() / "in", {"--with-private"}), Says("Imported"));
  EXPECT_TRUE(FilesIn(Export({"--with-private"})) == FilesIn(scratch_.Path() / "in"));
}

TEST_F(Store, EveryCommandTakesAStoredWorkload) {
  ASSERT_THAT(Import(SourcePath("examples/workloads/tutorial-0"), {"--name", "slow"}),
              Says("slow"));
  ASSERT_THAT(Import(SourcePath("examples/workloads/tutorial-3"), {"--name", "fast"}),
              Says("fast"));
  const std::string slow = Stored() + "slow", fast = "db:" + team_ + "_fast_H200";
  EXPECT_EQ(Ridge({"check", "-p", slow, "-p", fast}).status, 0);
  EXPECT_EQ(Ridge({"check", "-p", fast, "-p", slow}).status, 3);
  EXPECT_EQ(
      Ridge({"explain", "l2.hit_rate", "-p", slow}).out,
      Ridge({"explain", "l2.hit_rate", "-p", SourcePath("examples/workloads/tutorial-0")}).out);
  EXPECT_THAT(
      Ridge({"export", "-p", slow, "--format", "dispatches", "-o", scratch_.Path() / "d.csv"}),
      Says("dispatches"));
  EXPECT_THAT(Ridge({"analyze", "-p", Stored()}), FailsWith(1, "can mean 2 stored workloads"));
  EXPECT_THAT(Ridge({"analyze", "-p", "db:none"}), FailsWith(1, "no stored workload is called"));
  EXPECT_THAT(Ridge({"database", "--list", "-t", team_}).out,
              MatchesRegex(Format("Name .*\nrocprofiler-compute_{0}_fast_H200 .* {0}/fast\n"
                                  "rocprofiler-compute_{0}_slow_H200 .* {0}/slow\n",
                                  team_)));
}

TEST_F(Store, ServeListsTheTeamsWorkloadsAndFollowsChanges) {
  const Mi200 first, second;
  second.Replace("timestamps.csv", "9007199254860001", "9007199254810001");  // gemm: 50 us.
  ASSERT_THAT(Import(first.Path(), {"--name", "a"}), Says("Imported"));
  const Process server(Server().Ridge({"serve", Stored(), "--port", "0"}));
  WaitUntil("the server", [&] { return server.OutputSoFar().ends_with('\n'); });
  const std::string url(Trim(server.OutputSoFar()));
  const int port = std::stoi(url.substr(url.rfind(':') + 1));
  const auto get = [&](std::string_view target) {
    return Socket().Ask(port, Format("GET {}{} HTTP/1.0\r\nHost: 127.0.0.1:{}\r\n\r\n", target,
                                     url.substr(url.find("token=")), port));
  };
  const auto report_on = [&](std::string_view name) {
    return get(Format("/api/report?block=0&workload={}_{}_MI200&", team_, name));
  };
  EXPECT_THAT(report_on("a"), ContainsRegex(R"("median_ns": ?100000)"));
  EXPECT_THAT(report_on("b"), HasSubstr("there is no workload"));

  ASSERT_THAT(Import(second.Path(), {"--name", "b"}), Says("Imported"));
  EXPECT_THAT(report_on("b"), ContainsRegex(R"("median_ns": ?50000)"));
  EXPECT_THAT(get("/api/workloads?"), AllOf(HasSubstr(team_ + "_a_MI200"), HasSubstr("_b_MI200")));
  EXPECT_THAT(get("/api/history?name=gemm&"),
              ContainsRegex(R"(_a_MI200.*"median_ns": ?100000.*_b_MI200.*"median_ns": ?50000)"));
  ASSERT_THAT(Import(second.Path(), {"--name", "a", "--overwrite"}), Says("Replaced"));
  EXPECT_THAT(report_on("a"), ContainsRegex(R"("median_ns": ?50000)"));
}

TEST_F(Store, TablesHoldWhatTheOldToolWrote) {
  ASSERT_THAT(Import(Sample("synthetic-mi200").Path(), {"--with-private"}),
              Says("rocprofiler-compute_" + team_ + "_synthetic_MI200"));
  const std::string ours = Database();
  team_ += "old";
  Restore("rocprof-compute-3.3.0.jsonl", {{"_old_", "_" + team_ + "_"}});
  mongo::Connection connection = Server().Connect();
  const auto rows = [&](const mongo::Namespace& table) {
    Words fields;
    connection.Find(table, {}, {}, [&](const mongo::Field& row) {
      for (const mongo::Field& field : row.Children()) {
        if (field.key == "_id") continue;
        fields.push_back(Format("{}={}|{}|{}", field.key, field.bytes, field.integer, field.real));
      }
    });
    return fields;
  };
  ASSERT_THAT(Collections(),
              ElementsAre("SQ_INST_LEVEL_VMEM", "pmc_perf", "sysinfo", "timestamps"));
  for (const std::string& table : Collections())
    EXPECT_EQ(rows({ours, table}), rows({Database(), table})) << table;
}

TEST_F(Store, TablesAreMadeForOtherLayoutsToo) {
  ASSERT_THAT(Import(SourcePath("tests/fixtures/formats/ncu-raw")),
              Says("_ncu-raw_H100-80GB-HBM3"));
  EXPECT_THAT(Column("pmc_perf", "dram__bytes_read_sum"), ElementsAre("1024500000"));
  team_ += "long";
  ASSERT_THAT(Import(SourcePath("tests/fixtures/formats/long")), Says("MI300X_A1"));
  EXPECT_THAT(Column("pmc_perf", "index"), ElementsAre("0", "1"));
  EXPECT_THAT(Column("sysinfo", "hbm_bw"), ElementsAre("5324.8"));
}

TEST_F(Store, FullKernelNamesAreKept) {
  const Mi200 folder;
  folder.Write("my.table.csv", "a.b,$c,index,a_b\n1,,x,2.5\n");
  folder.Write("empty.csv", "");
  ASSERT_THAT(Import(folder.Path(), {"--kernel-verbose", "1"}), Says("Imported"));
  EXPECT_THAT(Column("pmc_perf", "Kernel_Name")[1], AllOf(HasSubstr("gemm"), Not(HasSubstr("16"))));
  EXPECT_EQ(Column("pmc_perf", "Full_Kernel_Name")[1],
            "'void gemm<float, 16>(float*, int) [clone .kd]'");
  EXPECT_TRUE(Report(Stored()) == Report(folder.Path()));
  EXPECT_THAT(Collections(), Not(Contains("empty")));
  const std::map<std::string, std::string> fields = {
      {"index", "0"}, {"a_b", "1"}, {"_c", "absent"}, {"index_2", "'x'"}, {"a_b_3", "2.5"}};
  for (const auto& [field, value] : fields) EXPECT_THAT(Column("my", field), ElementsAre(value));
}

TEST_F(Store, ARowAboveTheDocumentLimitIsCutOnlyInItsTable) {
  const Mi200 folder;
  const std::string name(size_t{9} << 20, 'k');
  folder.Write("long.csv", "Kernel_Name,Calls\n" + name + ",7\n");
  ASSERT_THAT(Import(folder.Path(), {"--kernel-verbose", "4"}), Says("Imported"));
  EXPECT_THAT(Column("long", "Calls"), ElementsAre("7"));
  EXPECT_TRUE(FilesIn(Export()) == FilesIn(folder.Path()));
}

TEST_F(Store, NamesThatMongoDbRefusesAreMadeFitAndStayDistinct) {
  const Mi200 folder;
  const std::string long_name(80, 'n');
  const Words names = {"v1.2 $/\"x", "v1-2----x", long_name + "1", long_name + "2", "Case", "case"};
  for (const std::string& name : names)
    ASSERT_THAT(Import(folder.Path(), {"--name", name}), Says("Imported")) << name;
  for (const std::string& name : {names[0], names[3], names[5]}) {
    EXPECT_THAT(Import(folder.Path(), {"--name", name}), Says("holds this recording already"));
    EXPECT_EQ(Ridge({"analyze", "-p", Stored() + name}).status, 0);
  }
  EXPECT_EQ(team::DatabaseName({"asw", "vcopy", "mi200"}, {}),
            "rocprofiler-compute_asw_vcopy_mi200");
  EXPECT_THAT(team::DatabaseName({"asw", "v1.2", "MI200"}, {}),
              MatchesRegex("rocprofiler-compute_asw_v1-2-[0-9a-f]{8}_MI200"));

  // The parts of a name can be cut in another way.
  ASSERT_THAT(Import(folder.Path(), {"--name", "a_b"}), Says("Imported"));
  team_ += "_a";
  EXPECT_THAT(Import(Mi200("SQ_INSTS").Path(), {"--name", "b"}), FailsWith(1, "is 'a_b' of team"));
}

TEST_F(Store, MergesOtherBlocksAsMergeDoes) {
  SKIP_WITHOUT_SHARED_DATA();
  const fs::path sq = SharedPath("workloads/vcopy-mi200-only-sq");
  const fs::path tcc = SharedPath("workloads/vcopy-mi200-only-tcc");
  ASSERT_THAT(Import(sq, {"--with-private"}), Says("Imported"));
  ASSERT_THAT(Import(tcc, {"--with-private"}), Says("3 dispatches from 2 recordings"));
  EXPECT_THAT(Import(sq), Says("holds this recording already"));
  ASSERT_EQ(Ridge({"merge", sq, tcc, "-o", scratch_.Path() / "merged"}).status, 0);
  const std::string merged = Report(scratch_.Path() / "merged");
  EXPECT_TRUE(Report(Stored()) == merged);
  // A million work-items in wavefronts of 64.
  EXPECT_THAT(Column("pmc_perf", "SQ_WAVES"), ElementsAre("16384", "16384", "16384"));
  EXPECT_THAT(Column("pmc_perf", "TCC_HIT_sum"), Not(Contains("absent")));

  const fs::path exported = Export({"--with-private"});
  EXPECT_TRUE(Report(exported) == merged);
  EXPECT_TRUE(FilesIn(exported / "recordings/1") == FilesIn(sq));
  EXPECT_TRUE(FilesIn(exported / "recordings/2") == FilesIn(tcc));
}

TEST_F(Store, ImportingTwiceDoesNotDuplicateAndAConflictNeedsOverwrite) {
  const Mi200 first, repeated, other_grid("SQ_INSTS");
  repeated.Replace("pmc_perf.csv", ",17000,", ",18000,");
  repeated.Remove("timestamps.csv");
  other_grid.Replace("pmc_perf.csv", "16384,128", "32768,128");
  ASSERT_THAT(Import(first.Path()), Says("Imported"));
  EXPECT_THAT(Import(first.Path()), Says("holds this recording already"));
  EXPECT_THAT(Import(repeated.Path()), FailsWith(1, "no counters to add"));
  EXPECT_THAT(Import(other_grid.Path()), FailsWith(1, "different launch shapes"));
  EXPECT_THAT(Column("pmc_perf", "GRBM_GUI_ACTIVE"), ElementsAre("17000", "170000", "34000"));
  EXPECT_TRUE(Report(Stored()) == Report(first.Path()));

  EXPECT_THAT(Import(repeated.Path(), {"--overwrite"}), Says("Replaced"));
  EXPECT_THAT(Column("pmc_perf", "GRBM_GUI_ACTIVE"), ElementsAre("18000", "170000", "34000"));
  EXPECT_THAT(Collections(), UnorderedElementsAre("SQ_INST_LEVEL_VMEM", "pmc_perf", "sysinfo",
                                                  "ridge.chunks", "ridge.files"));
}

TEST_F(Store, ReadsAndAddsToWhatTheOldToolImported) {
  const auto import_as_old_tool = [&](const std::string& process, const std::string& cycles) {
    // These five bytes of the fixture's ObjectIds stand for the process that made them.
    Restore("rocprof-compute-3.3.0.jsonl", {{"_old_", "_" + team_ + "_"},
                                            {"f42fa15990", process},
                                            {"a09d5dfd35", process},
                                            {":17000,", ":" + cycles + ","}});
  };
  import_as_old_tool("0000000001", "17000");
  const Mi200 folder;
  fs::remove_all(folder.Path() / "perfmon");  // The old tool does not store it.
  EXPECT_TRUE(Report(Stored()) == Report(folder.Path()));

  import_as_old_tool("0000000002", "18000");
  EXPECT_THAT(Ridge({"analyze", "-p", Stored()}), Says("appended 2 imports"));
  const auto files = FilesIn(Export());
  EXPECT_THAT(files.at("pmc_perf.csv"), AllOf(HasSubstr(",18000,"), Not(HasSubstr(",17000,"))));
  EXPECT_THAT(files.at("earlier-imports/1/pmc_perf.csv"), HasSubstr(",17000,"));

  EXPECT_THAT(Import(Mi200("SQ_INSTS").Path()), Says("Merged"));
  EXPECT_THAT(Column("pmc_perf", "GRBM_GUI_ACTIVE"), ElementsAre("18000", "170000", "34000"));
  EXPECT_THAT(Column("pmc_perf", "SQ_INSTS"), ElementsAre("30", "900", "0"));
  EXPECT_EQ(FilesIn(Export() / "recordings/1"), files);
}

TEST_F(Store, ReadsLayoutOneAndRefusesLaterOnes) {
  Restore("layout-1.jsonl", {{"new", team_}, {R"("version":1,)", R"("version":1,"unknown":[1],)"}});
  auto files = FilesIn(Mi200().Path());
  files.erase("README.md");
  EXPECT_EQ(FilesIn(Export()), files);
  team_ += "next";
  Restore("layout-1.jsonl", {{"new", team_}, {R"("version":1,)", R"("version":2,)"}});
  EXPECT_THAT(Ridge({"analyze", "-p", Stored()}), FailsWith(1, "stored by a newer Ridge"));
  EXPECT_THAT(Import(Mi200().Path()), FailsWith(1, "stored by a newer Ridge"));
}

TEST_F(Store, DamageIsFoundAndStoredNamesStayInsideTheFolder) {
  const fs::path outside = scratch_.Path() / "escaped";
  const std::vector<std::array<std::string, 3>> cases = {
      {"RGlzcGF0Y2hf", "RGlzcGF0Y2hg", "missing or changed"},
      {R"("files_id":1,)", R"("files_id":9,)", "missing or changed"},
      {"pmc_perf.csv", "../escaped", "could lead out"},
      {"pmc_perf.csv", "a/../../escaped", "could lead out"},
      {"pmc_perf.csv", outside, "could lead out"}};
  for (const auto& [from, to, message] : cases) {
    team_ += "x";
    Restore("layout-1.jsonl", {{"new", team_}, {from, to}});
    EXPECT_THAT(Ridge({"database", "--export", "-w", Database(), "-o", scratch_.Path() / "out"}),
                FailsWith(1, message));
    EXPECT_TRUE(fs::is_empty(scratch_.Path())) << to;
  }
}

TEST_F(Store, RemovesOnlyARegisteredWorkloadByItsExactName) {
  ASSERT_THAT(Import(Mi200().Path()), Says("Imported"));
  const std::string name = Database();
  mongo::Connection connection = Server().Connect();
  const Document bystander = Document::Parse(R"({"name": "accounts"})");
  for (const mongo::Namespace& place :
       {mongo::Namespace{name + "2", "pmc_perf"}, {"accounts", "a"}, {"workload_names", "names"}}) {
    connection.Insert(place, {&bystander, 1});
  }
  for (const std::string& other : Words{name + "2", ToLower(name), team_ + "_synthetic_MI200",
                                        "synthetic", "admin", "accounts", "workload_names"}) {
    EXPECT_THAT(Ridge({"database", "--remove", "-w", other}),
                FailsWith(1, "no workload is registered"));
  }
  EXPECT_THAT(Ridge({"database", "-r", "-w", name}), Says("Removed"));
  EXPECT_THAT(connection.Collections(name), ElementsAre());
  EXPECT_THAT(Ridge({"database", "--list", "-t", team_}), Says("No workloads"));
  EXPECT_EQ(connection.Count({name + "2", "pmc_perf"}) + connection.Count({"accounts", "a"}), 2);
}

}  // namespace
}  // namespace ridge::test
