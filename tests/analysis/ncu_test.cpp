// Nsight Compute's reports, text and CSV, from the file to its findings. All inputs are synthetic.
#include <gmock/gmock.h>
#include <zlib.h>
#include <zstd.h>

#include "analysis/open_workload.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "import/import.hpp"
#include "support/analysis_helpers.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> Ranges(const Workload& workload) {
  std::vector<std::string> ranges;
  ranges.reserve(workload.dispatches.size());
  for (const Dispatch& dispatch : workload.dispatches)
    ranges.push_back(Join(workload.range_stacks[dispatch.ranges], "/"));
  return ranges;
}

const LaunchShape& ShapeOf(const Workload& workload, size_t dispatch) {
  return workload.shapes.at(workload.dispatches.at(dispatch).shape);
}

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class Ncu : public testing::Test {
 protected:
  Workload Open(std::string_view contents) { return ImportWorkload(folder_.Write("a", contents)); }
  std::string Refusal(std::string_view contents) {
    return ErrorOf([&] { Open(contents); });
  }

  std::string Report() {
    const fs::path file = folder_.Path() / "a.ncu-rep";
    RunProgram({"python3", SourcePath("tests/fixtures/formats/ncu-report/write_report.py"), file});
    return ReadSmallFile(file);
  }
  static std::string Text() {
    return ReadSmallFile(SourcePath("tests/fixtures/formats/ncu-text/log.txt"));
  }

  std::vector<Finding> Findings(std::string_view contents) {
    const Catalog& catalog = BuiltInCatalog();
    Analysis analysis = AnalyzeTiming(
        std::make_shared<Workload>(OpenWorkload(catalog, folder_.Write("a", contents), {})), {},
        10);
    AddMetrics(catalog, {}, analysis);
    return *analysis.findings;
  }

  // The details page of one launch, from rows of "label,unit,value".
  static std::string Details(int blocks, std::string_view rows, std::string_view cc = "9.0") {
    std::string csv =
        "ID,Kernel Name,Block Size,Grid Size,CC,Metric Name,Metric Unit,Metric Value\n";
    for (const std::string_view row : Split(rows, ';'))
      csv += Format("0,k,\"(128, 1, 1)\",\"({}, 1, 1)\",{},{}\n", blocks, cc, row);
    return csv;
  }
  std::vector<std::string> Rules(std::string_view contents) {
    std::vector<std::string> rules;
    for (const Finding& finding : Findings(contents)) rules.push_back(finding.rule);
    return rules;
  }

  TempFolder folder_;
};

TEST_F(Ncu, AReportGivesLaunchesOfEveryKindAndProcess) {
  const Workload workload = Open(Report());
  EXPECT_THAT(ShortNames(workload), ElementsAre("scale", "gather", "range", "graph"));
  EXPECT_EQ(workload.kernels[0].name, "scale(float*, int)");
  EXPECT_THAT(Durations(workload), ElementsAre(1500, 2500, 9000, 7000));
  EXPECT_THAT(Ranges(workload), ElementsAre("epoch/step/solve", "", "", ""));
  const auto is = [](int process, int gpu, int stream) {
    return testing::Truly([=](const Dispatch& one) {
      return one.process == process && one.gpu_id == gpu && one.stream == stream;
    });
  };
  EXPECT_THAT(workload.dispatches,
              ElementsAre(is(0, 0, 7), is(1, 1, 9), is(1, 1, -1), is(1, 1, 11)));
  EXPECT_EQ(ShapeOf(workload, 0).grid_size, 256);
  EXPECT_EQ(ShapeOf(workload, 0).vgprs, 32);
  EXPECT_EQ(ShapeOf(workload, 1).grid_size, 1024);
  EXPECT_THAT(ShapeOf(workload, 2).grid_size, testing::IsNan());
  EXPECT_EQ(workload.DeviceOf(1).arch, "sm_90");
  EXPECT_EQ(workload.DeviceOf(1).model, "H100");
  EXPECT_EQ(workload.DeviceOf(1).Fact("cu_per_gpu"), 132);
  EXPECT_EQ(Notes(workload), Notes(workload, "ncu_whole_ranges"));
  EXPECT_THAT(Notes(workload), HasSubstr("2 in all"));

  EXPECT_EQ(Values(workload, "lts__t_sector_hit_rate.pct")[0], 62.5);
  EXPECT_EQ(Values(workload, "dram__bytes_read.sum")[0], 5e9);
  EXPECT_EQ(Values(workload, "sass__thread_inst_executed_true_per_opcode_f2f")[0], 20);
  EXPECT_EQ(Values(workload, "sm__cycles_active.avg")[0], kNone);
}

TEST_F(Ncu, AReportMayBeCompressedOrCutOff) {
  const std::string report = Report();
  std::string packed(ZSTD_compressBound(report.size()), 0);
  packed.resize(ZSTD_compress(packed.data(), packed.size(), report.data(), report.size(), 1));
  EXPECT_THAT(Durations(Open(packed)), ElementsAre(1500, 2500, 9000, 7000));
  EXPECT_EQ(Notes(Open(packed), "cut_off"), "");

  const Workload cut = Open(report.substr(0, report.size() - 1));
  EXPECT_THAT(Durations(cut), ElementsAre(1500, 2500, 9000));
  EXPECT_THAT(Notes(cut, "cut_off"), HasSubstr("ends early"));
  EXPECT_THAT(Refusal(report.substr(0, 200)), HasSubstr("before its first result"));
  EXPECT_THAT(Refusal(std::string(report).replace(9, 1, "\x08")), HasSubstr("in format 8"));
  EXPECT_THAT(Refusal(report.substr(0, 10) + "\xFF\xFF\xFF\xFF"), HasSubstr("limit of 1 GiB"));
}

TEST_F(Ncu, TextIsReadAmongTheProgramsOutput) {
  const Workload workload = ImportWorkload(SourcePath("tests/fixtures/formats/ncu-text"));
  EXPECT_THAT(ShortNames(workload), ElementsAre("scale", "gather"));
  EXPECT_THAT(Durations(workload), ElementsAre(1'250'500, 40'000));
  EXPECT_THAT(Ranges(workload), ElementsAre("step/aten::mul, seq = 3", ""));
  EXPECT_THAT(Values(workload, "gpc__cycles_elapsed.max"), ElementsAre(1'875'750, 60'000));
  EXPECT_THAT(Values(workload, "gpc__cycles_elapsed.avg.per_second"), ElementsAre(1.5e9, kNone));
  EXPECT_THAT(Values(workload, "lts__t_sector_hit_rate.pct"), ElementsAre(kNone, kNone));
  EXPECT_EQ(Values(workload, "l1tex__throughput.avg.pct_of_peak_sustained_elapsed")[1], 45);
  const LaunchShape& shape = ShapeOf(workload, 0);
  EXPECT_THAT((std::vector{shape.grid_size, shape.workgroup_size, shape.lds_bytes, shape.vgprs}),
              ElementsAre(256, 128, 32768 + 16, 32));
  EXPECT_EQ(workload.dispatches[1].stream, 9);
  EXPECT_EQ(workload.devices[0].id, 1);
  EXPECT_EQ(workload.devices[0].arch, "sm_90");
  EXPECT_EQ(Notes(workload), "");
}

TEST_F(Ncu, ResavedTextIsTheSame) {
  const std::string text = Text();
  const auto with_numbers = [&](const char* duration, const char* cycles) {
    return Replaced(Replaced(text, "1,250.50", duration), "1,875,750", cycles);
  };
  for (const std::string& resaved :
       {Replaced(text, "\n", "\r\n"), Replaced(text, "\n", "\r"), "\xEF\xBB\xBF" + text,
        Replaced(text, "\n", "\n\n"), "My; title\n" + text, ToUpper(text), ToLower(text),
        with_numbers("1.250,50", "1.875.750"), with_numbers("1 250,50", "1 875 750")}) {
    const Workload workload = Open(resaved);
    EXPECT_THAT(Durations(workload), ElementsAre(1'250'500, 40'000)) << resaved;
    EXPECT_THAT(Values(workload, "gpc__cycles_elapsed.max"), ElementsAre(1'875'750, 60'000));
  }
  const fs::path packed = folder_.Path() / "a.log.gz";
  gzFile file = gzopen(packed.c_str(), "wb");
  gzputs(file, text.c_str());
  gzclose(file);
  EXPECT_THAT(Durations(ImportWorkload(packed)), ElementsAre(1'250'500, 40'000));

  const Workload cut = Open(text.substr(0, text.find("0.00\n    L1/TEX")));
  EXPECT_THAT(Durations(cut), ElementsAre(1'250'500, kNone));
  EXPECT_THAT(Notes(cut, "cut_off"), HasSubstr("cut off"));
}

TEST_F(Ncu, OlderTextHasNoArchitectureAndWrapsItsRows) {
  const std::string text = R"([7] a.out@127.0.0.1
  add(int, float*), 2020-Oct-28 10:36:31, Context 1, Stream 7
    Section: GPU Speed Of Light
    ---------------------------------------------------------------------- --------------- --------
    Memory [%]                                                                           %     1.00
    Duration                                                                       msecond     1.39
    SOL SM                                                                               %     2.00
    Block Size                                                                                  256
    Grid Size                                                                                     4
    Waves Per SM                                                                               0.01
    Block Limit SM                                                                   block       32
    Block Limit Registers                                                            block       16
    Block Limit Shared Mem                                                           block      164
    Theoretical Active Warps per SM                                                   warp       64
    Theoretical Occupancy                                                                %      100
    smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.rat            inst     5.25
    io
    device__attribute_display_name                                                   NVIDIA GeForce
                                                                                           RTX 3070
    ---------------------------------------------------------------------- --------------- --------
)";
  const Workload workload = Open(text);
  EXPECT_EQ(workload.kernels[0].name, "add(int, float*)");
  EXPECT_THAT(Durations(workload), ElementsAre(1'390'000));
  EXPECT_EQ(ShapeOf(workload, 0).grid_size, 1024);
  EXPECT_THAT(
      Values(workload, "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio"),
      ElementsAre(5.25));
  EXPECT_EQ(workload.devices[0].model, "GeForce RTX 3070");
  EXPECT_THAT(Rules(text), ElementsAre("launch.too_few_workgroups"));
}

TEST_F(Ncu, ASummaryGivesEachLaunchTheMean) {
  const std::string table = "    Section: S\n    Duration us 1.00 9.00 4.00\n";
  const std::string heading = "  k (8, 1, 1)x(32, 1, 1), Device 0, CC 8.6, Invocations 2\n";
  for (const std::string& summary :
       {heading + table, "  k, Block Size 32, Grid Size 8, Device 0, 2 invocations\n" + table,
        "  Device 0, CC 8.6\n    k (8, 1, 1)x(32, 1, 1), Invocations 2\n" + table,
        std::string(
            "Kernel Name,Block Size,Grid Size,Invocations,Metric Name,Metric Unit,Minimum,"
            "Maximum,Average\nk,32,8,2,Duration,us,1,9,4\nk,32,8,2,Elapsed Cycles,,1,1,1\n")}) {
    const Workload workload = Open(summary);
    EXPECT_THAT(Durations(workload), ElementsAre(4000, 4000)) << summary;
    EXPECT_EQ(ShapeOf(workload, 1).grid_size, 256);
    EXPECT_THAT(Notes(workload, "ncu_summary"), HasSubstr("mean"));
  }
  EXPECT_THAT(Ranges(Open("== NVTX State ==\n<default domain>\n  <a>\n  <b>\n" + heading + table +
                          "  <c>\n" + heading + table)),
              ElementsAre("a/b", "a/b", "c", "c"));
  EXPECT_THAT(Refusal(Replaced(heading, "ons 2", "ons 250001") + table),
              HasSubstr("limit of 250000 launches"));
}

TEST_F(Ncu, TextWithoutResultsSaysWhy) {
  EXPECT_THAT(Notes(Open("k, Context 1\nSection: S\nDuration nsecond (!) nan\n"), "no_durations"),
              HasSubstr("launch fails"));
  EXPECT_THAT(Refusal("==PROF== Connected to process 1\n==PROF== Report: a.ncu-rep\n"),
              HasSubstr("give the .ncu-rep file"));
  EXPECT_THAT(Refusal("Section: GPU Speed Of Light Throughput\nDuration us 4\n"),
              HasSubstr("name their kernels"));
}

TEST_F(Ncu, CsvHasRangesOfBothKinds) {
  EXPECT_THAT(
      Ranges(Open(
          "ID,thread Domain:Push/Pop_Range:PL_Type:PL_Value:CLR_Type:Color:Msg_Type:Msg,"
          "Id:Domain:Start/Stop_Range:PL_Type:PL_Value:CLR_Type:Color:Msg_Type:Msg,Kernel Name,"
          "Metric Name,Metric Unit,Metric Value\n"
          R"(0,"1  ""<default domain>:step:Uint64:77:RGB:0xff00ff00:ASCII:step""  )"
          R"(""lib:aten::mm:none:none:none:none:none:none"" ",)"
          R"(" ""3:lib:epoch:none:none:none:none:none:none"" ",k,Duration,us,4)"
          "\n1,,,k,Duration,us,4\n")),
      ElementsAre("epoch/step/aten::mm", ""));
}

TEST_F(Ncu, EveryWayToNameAMetricGivesTheCatalogsName) {
  const Workload workload = Open(
      Details(1,
              "Time (gpu__time_duration.sum),ms,2;Elapsed Cycles,Kcycle,3;"
              "L2: T Sectors,%,7;breakdown:sm__throughput.avg.pct_of_peak_sustained_elapsed,%,8;"
              "a__b.sum.pct_of_peak_sustained_elapsed,%,9;dram__bytes.sum.per_second,Tbyte/s,1.5;"
              "Predicated-On FADD Thread Instructions Executed Per Cycle,inst/cycle,10;"
              "memory_l1_wavefronts_shared,,11 (5 6)"));
  for (const auto& [name, value] : std::map<std::string, double>{
           {"gpu__time_duration.sum", 2e6},
           {"lts__t_sectors.avg.pct_of_peak_sustained_elapsed", 7},
           {"sm__throughput.avg.pct_of_peak_sustained_elapsed", 8},
           {"a__b.avg.pct_of_peak_sustained_elapsed", 9},
           {"dram__bytes.sum", 3e9},
           {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 30'000},
           {"source__memory_l1_wavefronts_shared", 11}}) {
    EXPECT_THAT(Values(workload, name), ElementsAre(value)) << name;
  }
}

TEST_F(Ncu, TextGetsFindingsAlsoFromTheFiguresInAdvice) {
  const std::vector<Finding> findings = Findings(Text());
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].rule, "launch.too_few_workgroups");
  EXPECT_EQ(findings[1].rule, "memory.uncoalesced");
  EXPECT_THAT(findings[1].evidence, ElementsAre(testing::Field(&Evidence::value, 25)));
  // A quarter of the sectors are of use, which is more than DRAM's 17 of an attainable 85.
  EXPECT_NEAR(findings[1].speedup_low * findings[1].speedup_high, 4 * 4, 0.2);
}

TEST_F(Ncu, OccupancyComesFromNcusLimitsWhereTheLaunchIsNotDescribed) {
  const std::string loads = "Duration,us,400;Compute (SM) Throughput,%,30;Memory Throughput,%,14;";
  const std::string shared =
      loads + "Block Limit Registers,block,16;Block Limit Shared Mem,block,1";
  const std::string registers =
      loads + "Block Limit Registers,block,2;Block Limit Shared Mem,block,9";
  EXPECT_THAT(Rules(Details(9000, shared)), ElementsAre("occupancy.lds"));
  EXPECT_THAT(Rules(Details(9000, registers)), ElementsAre("occupancy.registers"));
  // Neither issue nor loads explain the SM's 30%, so it may be the tensor cores'.
  const std::string on_tensor_cores =
      shared + ";Executed Ipc Elapsed,inst/cycle,0.2;Mem Pipes Busy,%,7";
  EXPECT_THAT(Rules(Details(9000, on_tensor_cores)), IsEmpty());
  // 200 blocks are more than any Hopper chip has SMs, and 100 need not be.
  const std::string idle = on_tensor_cores + ";Elapsed Cycles,cycle,900;SM Active Cycles,cycle,600";
  EXPECT_THAT(Rules(Details(200, idle)), ElementsAre("launch.tail_wave"));
  EXPECT_THAT(Rules(Details(100, idle)), ElementsAre("launch.too_few_workgroups"));
}

TEST_F(Ncu, SpeedOfLightAloneTellsTheLimit) {
  const auto rules = [&](int us, int blocks, int sm, int l2, int dram) {
    return Rules(Details(
        blocks, Format("Duration,us,{};Compute (SM) Throughput,%,{};Memory Throughput,%,{};"
                       "L2 Cache Throughput,%,{};DRAM Throughput,%,{};L1/TEX Cache Throughput,%,1;"
                       "Elapsed Cycles,cycle,9;SM Active Cycles,cycle,9;# SMs,SM,132;"
                       "Block Limit Registers,block,16;Block Limit Shared Mem,block,32",
                       us, sm, std::max(l2, dram), l2, dram)));
  };
  EXPECT_THAT(rules(100, 99000, 10, 20, 90), ElementsAre("roof.dram"));
  EXPECT_THAT(rules(100, 99000, 10, 90, 20), ElementsAre("roof.caches"));
  EXPECT_THAT(rules(100, 99000, 90, 20, 10), ElementsAre("roof.compute"));
  EXPECT_THAT(rules(100, 99000, 10, 10, 10), ElementsAre("latency.unexplained"));
  EXPECT_THAT(rules(100, 99000, 50, 50, 50), IsEmpty());
  EXPECT_THAT(rules(5, 4, 1, 1, 1), ElementsAre("launch.too_small"));
  EXPECT_THAT(rules(5, 2000, 1, 1, 1), IsEmpty());
  EXPECT_THAT(rules(100, 99000, 8, 50, 18), ElementsAre("memory.unexplained"));
  // "No unit is busy" takes the load of the whole memory system.
  EXPECT_THAT(Rules(Details(99000, "Duration,us,500;Compute (SM) Throughput,%,1")), IsEmpty());
}

TEST_F(Ncu, WithoutLoadsOnlyAGridThatLeavesSmsEmptyIsTooSmall) {
  const std::string rows = "Duration,us,500;# SMs,SM,132";
  EXPECT_THAT(Rules(Details(2, "Duration,us,500")), ElementsAre("launch.too_few_workgroups"));
  EXPECT_THAT(Rules(Details(64, rows)), ElementsAre("launch.too_few_workgroups"));
  EXPECT_THAT(Rules(Details(132, rows + ";Block Limit Registers,block,16;"
                                        "Block Limit Shared Mem,block,16")),
              IsEmpty());
  EXPECT_THAT(Rules(Details(64, rows + ";DRAM Throughput,%,60")), IsEmpty());
}

TEST_F(Ncu, ARuleGoesSilentOnlyWithoutWhatItNeeds) {
  struct Case {
    std::string rule;
    int blocks;
    std::string needed, others;
  };
  const std::string memory = "Memory Throughput,%,30;DRAM Throughput,%,10;L2 Cache Throughput,%,30";
  const std::string sm = "Compute (SM) Throughput,%,12";
  const std::string all = sm + ";" + memory + ";# SMs,SM,132";
  const std::string limits = "Block Limit Registers,block,2;Block Limit Shared Mem,block,9";
  for (const Case& each : std::vector<Case>{
           {"launch.too_few_workgroups", 2, "", all + ";" + limits},
           {"launch.tail_wave", 210, "Elapsed Cycles,cycle,900;SM Active Cycles,cycle,600",
            all + ";" + limits},
           {"occupancy.registers", 9000, limits + ";" + sm, memory},
           {"memory.uncoalesced", 9000,
            "memory_l2_theoretical_sectors_global,,400;"
            "memory_l2_theoretical_sectors_global_ideal,,100",
            all},
           {"lds.bank_conflicts", 9000,
            "memory_l1_wavefronts_shared,,50000;memory_l1_wavefronts_shared_ideal,,5000;"
            "Elapsed Cycles,cycle,900",
            all},
           {"compute.divergence", 9000,
            "Avg. Active Threads Per Warp,,8;Compute (SM) Throughput,%,40", memory},
           {"roof.dram", 9000, "DRAM Throughput,%,90", sm + ";Memory Throughput,%,90"},
           {"roof.caches", 9000, "L2 Cache Throughput,%,90", sm + ";DRAM Throughput,%,9"},
           {"roof.compute", 9000, "Compute (SM) Throughput,%,90", memory}}) {
    const std::string rows = each.needed + (each.needed.empty() ? "" : ";") + each.others;
    for (const std::string_view dropped : Split(rows, ';')) {
      const std::string rest = Replaced(";" + rows, Format(";{}", dropped), "");
      EXPECT_EQ(
          std::ranges::count(Rules(Details(each.blocks, "Duration,us,400" + rest)), each.rule),
          each.needed.find(dropped) == std::string::npos)
          << each.rule << " without " << dropped;
    }
  }
}

TEST_F(Ncu, OtherValuesTellTheDecimalMark) {
  const auto open = [&](std::string_view rows) {
    return Open(Format("k, Context 1\nSection: S\nDuration us 40.125\n{}", rows));
  };
  EXPECT_THAT(Durations(open("DRAM Throughput % 88.00\n")), ElementsAre(40'125));
  EXPECT_THAT(Durations(open("DRAM Throughput % 88,00\n")), ElementsAre(40'125'000));
  const Workload unclear = open("Elapsed Cycles cycle 60,000\n");
  EXPECT_THAT(Durations(unclear), ElementsAre(kNone));
  EXPECT_THAT(Values(unclear, "gpc__cycles_elapsed.max"), ElementsAre(60'000));
  EXPECT_THAT(Notes(unclear), HasSubstr("40.125"));
}

TEST_F(Ncu, AnUnknownUnitLeavesItsValueOut) {
  const auto both = [&](std::string_view unit) {
    return std::array{Format("k, Context 1\nSection: S\nDuration {} 40.00\n", unit),
                      Details(1, Format("Duration,{},40", unit))};
  };
  for (const char* unit : {"\u00B5s", "\u03BCs"}) {
    for (const std::string& file : both(unit))
      EXPECT_THAT(Durations(Open(file)), ElementsAre(40'000)) << file;
  }
  for (const char* unit : {"min", "cycle"}) {
    for (const std::string& file : both(unit)) {
      EXPECT_THAT(Durations(Open(file)), ElementsAre(kNone)) << file;
      EXPECT_THAT(Notes(Open(file), "unknown_unit"), HasSubstr(unit));
    }
  }
  EXPECT_THAT(Values(Open(Details(1, "dram__bytes.sum,KiB,4")), "dram__bytes.sum"),
              ElementsAre(kNone));
}

TEST_F(Ncu, TheMixedLinesOfRanksAreToldApart) {
  for (const char* tag : {"[1,N]<stdout>:", " N: ", "[defaultN]:"}) {
    const std::string text =
        Replaced(Replaced("@0[7] a@h\n@1[8] a@h\n@0  f, Context 1\n@1  g, Context 1\n@0Section: S\n"
                          "@1Section: S\n@0Duration us 4.00\n@1Duration us 9.00\n",
                          "@0", Replaced(tag, "N", "0")),
                 "@1", Replaced(tag, "N", "1"));
    EXPECT_THAT(ShortNames(Open(text)), ElementsAre("f", "g")) << text;
    EXPECT_THAT(Durations(Open(text)), ElementsAre(4000, 9000));
  }
}

}  // namespace
}  // namespace ridge::test
