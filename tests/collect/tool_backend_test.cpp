// All data here is synthetic, but for the recordings of the round trips.
#include <cmath>
#include <map>

#include <gmock/gmock.h>

#include "collect/scripted_tools.hpp"
#include "import/import.hpp"
#include "store/native/kept_code.hpp"
#include "store/timeline/timeline.hpp"

namespace ridge::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// Two dies of an MI300X, as in QPX mode.
Device Partition(const std::string& arch = "gfx942") {
  return {.arch = arch,
          .properties = {{"gpu_chip_id", "29857"},
                         {"cu_per_gpu", "76"},
                         {"se_per_gpu", "8"},
                         {"num_xcd", "2"},
                         {"total_l2_chan", "32"},
                         {"max_waves_per_cu", "32"},
                         {"max_sclk", "2100"},
                         {"max_mclk", "1300"},
                         {"compute_partition", "QPX"},
                         {"memory_partition", "NPS4"}}};
}

Json Kernel(const std::string& name) {
  return {{"formatted_kernel_name", name},
          {"arch_vgpr_count", 12},
          {"accum_vgpr_count", 4},
          {"sgpr_count", 16}};
}

// Engine 1 runs 30 wavefronts of 400 cycles, and engine 6 runs 10 of 20,000.
Json Launch(int kernel) {
  return {{"kernel", kernel},
          {"ns", 50'000},
          {"grid", 2500},
          {"workgroup", 256},
          {"counters",
           {{"GRBM_GUI_ACTIVE", 200'000},
            {"SQ_WAVES", 40},
            {"SQ_WAVES[SE1]", 30},
            {"SQ_WAVES[SE6]", 10},
            {"SQ_WAVE_CYCLES", 53'000},
            {"SQ_WAVE_CYCLES[SE1]", 3000},
            {"SQ_WAVE_CYCLES[SE6]", 50'000},
            {"TA_TA_BUSY[CU63]", 25'000},
            {"TCC_HIT_sum", 75},
            {"TCC_MISS_sum", 25},
            {"TCC_EA0_RDREQ_GMI_CREDIT_STALL[21]", 9},
            {"TCC_EA0_WRREQ_DRAM_CREDIT_STALL[3]", 5}}}};
}

void AddLaunches(ScriptedTools& tools, const std::vector<int>& kernels) {
  tools.script["kernels"] = {Kernel("copy(float*)"), Kernel("scale<2>(float*)"),
                             Kernel("ncclDevKernel_Generic()")};
  for (const int kernel : kernels) tools.script["launches"].push_back(Launch(kernel));
}

double InstanceAvg(const Json& workload, const std::string& name, const char* dimension,
                   int index) {
  for (const Json& metric : workload["metrics"]) {
    if (metric["name"] == name && metric[dimension] == index) return metric["values"].at("avg");
  }
  throw Error("there is no {} of {} {}", name, dimension, index);
}

// The parameter is whether rocprofv3 wraps the program.
class ToolBackend : public ::testing::TestWithParam<bool> {
 protected:
  static Outcome Profile(ScriptedTools& tools, std::vector<std::string> options,
                         const std::vector<std::string>& program = {}) {
    if (GetParam()) tools.variables.emplace_back("ROCPROF=rocprofv3");
    if (!GetParam()) options.emplace_back("--no-native-tool");
    return tools.Profile(options, program);
  }

  static void Play(const Workload& recorded, Json& script) {
    for (const Dispatch& dispatch : recorded.dispatches) {
      const LaunchShape& shape = recorded.shapes[dispatch.shape];
      script["kernels"][dispatch.kernel] = {
          {"formatted_kernel_name", recorded.kernels[dispatch.kernel].name},
          {"arch_vgpr_count", shape.vgprs},
          {"accum_vgpr_count", shape.agprs},
          {"sgpr_count", shape.sgprs}};
      script["launches"].push_back({{"kernel", dispatch.kernel},
                                    {"ns", std::llround(dispatch.duration_ns)},
                                    {"grid", shape.grid_size},
                                    {"workgroup", shape.workgroup_size},
                                    {"lds", shape.lds_bytes},
                                    {"scratch", shape.scratch_bytes}});
    }
    for (const Pass& pass : recorded.passes) {
      for (const CounterColumn& column : pass.counters) {
        for (size_t row = 0; row < pass.dispatches.size(); ++row) {
          script["launches"][pass.dispatches[row]]["counters"].emplace(column.name,
                                                                       column.values[row]);
        }
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Both, ToolBackend, ::testing::Bool(),
                         [](const auto& each) { return each.param ? "Rocprofv3" : "ToolLibrary"; });

TEST_P(ToolBackend, ReproducesTheMetricsOfARecording) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::string path =
      SharedPath(GetParam() ? "workloads/vcopy-mi300x-long" : "workloads/copy-mi210");
  const Workload recorded = ImportWorkload(path);
  const Json expected = AnalyzeAsJson({"-p", path})["workloads"][0];
  Device gpu = recorded.devices[0];
  for (const auto& [name, value] : expected["system_info"].items()) {
    if (value.is_number()) gpu.SetFact(name, value);
  }
  ScriptedTools tools(gpu);
  Play(recorded, tools.script);
  const Outcome outcome = Profile(tools, {});
  ASSERT_EQ(outcome.status, 0) << outcome.err;

  const Json collected = tools.Analyze();
  std::map<std::string, Json> values;
  const auto key = [](const Json& metric) { return metric["id"].dump() + metric["name"].dump(); };
  for (const Json& metric : collected["metrics"]) values[key(metric)] = metric["values"];
  size_t compared = 0;
  for (const Json& metric : expected["metrics"]) {
    if (!metric["values"].contains("avg") || metric["id"].get<std::string>().starts_with("90."))
      continue;
    const double average = metric["values"]["avg"];
    ASSERT_TRUE(values.contains(key(metric))) << key(metric);
    EXPECT_NEAR(values[key(metric)].value("avg", kUnknown), average, 1e-4 * std::abs(average))
        << key(metric);
    ++compared;
  }
  EXPECT_GT(compared, 500);
}

TEST_P(ToolBackend, ReadsEachEngineCuAndChannelOfAPartition) {
  ScriptedTools tools(Partition());
  AddLaunches(tools, {0, 0});
  tools.variables = {"LD_PRELOAD=" + tools.Path("lib/users.so")};
  const Outcome outcome = Profile(tools, {"-b", "1", "8", "9", "18.9", "18.10"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(tools.Runs(), Each(StartsWith(tools.Path("lib/users.so"))));

  const Json workload = tools.Analyze();
  EXPECT_EQ(workload["device"]["model"], "MI300X");
  EXPECT_EQ(workload["system_info"]["compute_partition"], "QPX");
  EXPECT_EQ(workload["system_info"]["sqc_per_gpu"], 40);
  EXPECT_EQ(workload["system_info"]["total_l2_chan"], 32);
  EXPECT_EQ(InstanceAvg(workload, "engine.waves", "engine", 1), 30);
  EXPECT_EQ(InstanceAvg(workload, "engine.waves", "engine", 7), 0);
  EXPECT_EQ(InstanceAvg(workload, "engine.wave_lifetime", "engine", 6), 20'000);
  EXPECT_EQ(InstanceAvg(workload, "engine.occupancy", "engine", 6), 2);
  EXPECT_EQ(Avg(workload, "wave.lifetime_share.under_1k"), 75);
  EXPECT_EQ(Avg(workload, "wave.lifetime_share.under_10k"), 0);
  EXPECT_EQ(Avg(workload, "wave.lifetime_share.under_100k"), 25);
  EXPECT_EQ(InstanceAvg(workload, "cu.each.address_busy", "cu", 63), 25);
  EXPECT_EQ(InstanceAvg(workload, "l2.channel.fabric.read_stall.peer", "channel", 21), 9);
  EXPECT_EQ(InstanceAvg(workload, "l2.channel.fabric.write_stall.dram", "channel", 3), 5);
  EXPECT_EQ(Metric(workload, "engine.workgroups")["missing"], "not_collected");
  EXPECT_THAT(workload["notes"].dump(), HasSubstr("SPI_CSN_NUM_THREADGROUPS"));
}

TEST_P(ToolBackend, SelectsLaunchesAndNeverCountsACollective) {
  ScriptedTools tools(Partition(), 2);
  AddLaunches(tools, {0, 1, 0, 1, 0, 2, 2});
  for (const int launch : {2, 3, 4, 6})
    tools.script["launches"][launch].update({{"gpu", 1}, {"range", "step"}});
  const Outcome outcome = Profile(
      tools, {"-b", "8.1", "--exclude-kernel", "scale<2>", "--launches", "1-2", "--range", "step"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json workload = tools.Analyze();
  ASSERT_EQ(workload["dispatch_count"], 2);
  EXPECT_EQ(workload["top_dispatches"][0]["gpu_id"], 1);
  EXPECT_EQ(InstanceAvg(workload["kernels"][0], "engine.waves", "engine", 1), 30);
  EXPECT_EQ(workload["kernels"][1]["short_name"], "ncclDevKernel_Generic");
  EXPECT_TRUE(Metric(workload["kernels"][1], "engine.waves").contains("missing"));
}

TEST_P(ToolBackend, LeavesATimelineOfTheSelectedLaunches) {
  ScriptedTools tools(Partition());
  AddLaunches(tools, {0, 1, 0});
  ASSERT_EQ(Profile(tools, {"-b", "8.1", "-k", "copy"}).status, 0);
  const Workload workload = ImportWorkload(tools.Path("workload"));
  ASSERT_TRUE(workload.timeline);
  EXPECT_TRUE(workload.timeline->GetFacts().omits_gpu_work);
  std::vector<uint64_t> launches;
  size_t disturbances = 0;
  workload.timeline->ReadInOrder({}, [&](std::span<const timeline::Event> events) {
    for (const timeline::Event& event : events) {
      if (event.kind == timeline::EventKind::kKernel) launches.push_back(event.launch);
      disturbances += (event.flags & timeline::kDisturbed) != 0;
    }
  });
  ASSERT_EQ(workload.dispatches.size(), 2);
  EXPECT_EQ(launches, (std::vector{workload.dispatches[0].launch, workload.dispatches[1].launch}));
  EXPECT_EQ(disturbances, 3);  // Both kernels, and the stretch around them.
}

TEST_P(ToolBackend, StopsAfterOneRunThatSelectsNothing) {
  ScriptedTools tools(Partition());
  AddLaunches(tools, {0});
  const Outcome outcome = Profile(tools, {"-k", "gemm"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no launch matches the filters; the kernels were copy"));
  EXPECT_EQ(tools.Runs().size(), 1);
  EXPECT_FALSE(std::filesystem::exists(tools.Path("workload")));
}

TEST_P(ToolBackend, ResumesAfterAFailedPassAndAppends) {
  ScriptedTools tools(Partition());
  AddLaunches(tools, {0, 1});
  tools.script["failing_run"] = 2;
  const Outcome failed = Profile(tools, {"-b", "18.9", "18.10"});
  EXPECT_EQ(failed.status, 3);
  EXPECT_THAT(failed.err, HasSubstr("--resume"));
  EXPECT_EQ(tools.Analyze()["dispatch_count"], 2);

  ASSERT_EQ(Profile(tools, {"--resume"}).status, 0);
  EXPECT_EQ(InstanceAvg(tools.Analyze(), "l2.channel.fabric.write_stall.dram", "channel", 3), 5);
  const size_t runs = tools.Runs().size();
  ASSERT_EQ(Profile(tools, {"--resume"}).status, 0);
  EXPECT_EQ(tools.Runs().size(), runs);
  ASSERT_EQ(Profile(tools, {"--append", "-b", "9.2"}).status, 0);
  EXPECT_EQ(InstanceAvg(tools.Analyze(), "cu.each.address_busy", "cu", 63), 25);
}

// The tool's own output has the whole command line.
TEST_P(ToolBackend, HidesTheToolsOutputAndClearsThatOfAKilledRun) {
  namespace fs = std::filesystem;
  ScriptedTools tools(Partition());
  AddLaunches(tools, {0, 1});
  ASSERT_EQ(Profile(tools, {"-b", "18.9"}).status, 0);
  const fs::path left = tools.Path("workload/rank-0/run-0/.tool");
  ASSERT_TRUE(fs::create_directory(left));
  WriteFile(left / "41_results.json", "--key letmein");

  const std::string modes = tools.Path("modes");
  const Outcome added =
      Profile(tools, {"--append", "-b", "9.2"},
              {"sh", "-c", R"(stat -c %a "$ROCPROF_TMPDIR" >"$0"; exec "$@")", modes});
  ASSERT_EQ(added.status, 0) << added.err;
  EXPECT_EQ(ReadSmallFile(modes), "700\n");
  for (const fs::path& path : fs::recursive_directory_iterator(tools.Path("workload")))
    EXPECT_NE(path.filename(), ".tool") << path;
}

TEST_P(ToolBackend, FollowsChildProcessesWhoseLaunchesVary) {
  ScriptedTools tools(Partition());
  AddLaunches(tools, {0, 0, 0});
  tools.script["short_run"] = 1;
  const Outcome outcome = Profile(tools, {"-b", "8.1"}, {"sh", "-c", "$0 && $0"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(tools.Analyze()["dispatch_count"], 6);
  EXPECT_EQ(InstanceAvg(tools.Analyze(), "engine.waves", "engine", 6), 10);
}

TEST_P(ToolBackend, RunsARankOnceAndRotatesItsPasses) {
  ScriptedTools tools(Partition());
  for (int step = 0; step < 20; ++step) AddLaunches(tools, {0, 1});
  for (const char* rank : {"1", "0"}) {
    tools.variables = {"OMPI_COMM_WORLD_SIZE=2", Format("OMPI_COMM_WORLD_RANK={}", rank)};
    const Outcome outcome = Profile(tools, {"-b", "8", "18.9", "18.10"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  EXPECT_EQ(tools.Runs().size(), 2);
  const Json workload = tools.Analyze();
  EXPECT_EQ(workload["ranks"]["count"], 2);
  for (const Json& kernel : workload["kernels"]) {
    EXPECT_EQ(InstanceAvg(kernel, "engine.waves", "engine", 1), 30);
    EXPECT_EQ(InstanceAvg(kernel, "l2.channel.fabric.write_stall.dram", "channel", 3), 5);
  }
}

TEST_P(ToolBackend, SetsAllZeroCountersAside) {
  ScriptedTools tools(Partition());
  AddLaunches(tools, {0});
  for (Json& value : tools.script["launches"][0]["counters"]) value = 0;
  ASSERT_EQ(Profile(tools, {"-b", "8.1"}).status, 0);
  EXPECT_THAT(tools.Analyze()["notes"].dump(), HasSubstr("counters_discarded"));
  EXPECT_EQ(tools.Runs().size(), 1);
}

TEST_P(ToolBackend, KeepsTheCodeThatLiesInFiles) {
  ScriptedTools tools(Partition());
  AddLaunches(tools, {0, 1});
  WriteFile(tools.Path("my app"), "host code\177ELF device code, and more");
  tools.script["code_objects"] = {
      {{"code_object_id", 1},
       {"uri", Format("file://{}#offset=0x9&size=16", tools.Path("my%20app"))}},
      {{"code_object_id", 2}, {"uri", "memory://41#offset=0x1000&size=16"}}};
  tools.script["kernels"][0].update({{"code_object_id", 1}, {"kernel_name", "_Z4copyv.kd"}});
  tools.script["kernels"][1]["code_object_id"] = 2;
  ASSERT_EQ(Profile(tools, {"--no-counters"}).status, 0);
  const Workload workload = ImportWorkload(tools.Path("workload"));
  ASSERT_EQ(workload.code_objects.size(), 1U);
  EXPECT_EQ(ReadCodeObject(workload.code_objects[0]), "\177ELF device code");
  EXPECT_EQ(workload.code_objects[0].symbols, std::vector<std::string>{"_Z4copyv"});
  EXPECT_EQ(workload.notes.at(0).code, "code_not_kept");
}

void AddSamples(ScriptedTools& tools) {
  AddLaunches(tools, {0, 0, 1});
  tools.script["code"] =
      Json::parse(R"json([["global_load_dword v0, v[0:1], off", "/src/copy.hip:7"],
      ["s_waitcnt vmcnt(0)", "/src/copy.hip:7"], ["s_endpgm", ""]])json");
  tools.script["launches"][0]["samples"] = Json::parse(R"([[0, 1, ""], [1, 4, "WAITCNT"]])");
  tools.script["launches"][1]["samples"] =
      Json::parse(R"([[0, 1, "ARBITER_NOT_WIN"], [1, 2, "WAITCNT"], [2, 2, ""]])");
}

TEST_P(ToolBackend, SamplesInARunOfItsOwn) {
  ScriptedTools tools(Partition());
  AddSamples(tools);
  const Outcome outcome = Profile(tools, {"-b", "8.1", "--pc-sampling"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json workload = tools.Analyze();
  EXPECT_EQ(InstanceAvg(workload, "engine.waves", "engine", 1), 30);
  ASSERT_EQ(workload["pc_sampling"].size(), 1);
  const Json& copy = workload["pc_sampling"][0];
  EXPECT_EQ(copy["samples"], 10);
  EXPECT_EQ(copy["instructions"][0],
            Json::parse(R"json({"offset": 260, "instruction": "s_waitcnt vmcnt(0)",
      "source": "/src/copy.hip:7", "samples": 6, "issued": 0, "stalls": {"waitcnt": 6}})json"));
  EXPECT_EQ(copy["lines"], Json::parse(R"([{"source": "/src/copy.hip:7", "samples": 8, "issued": 1,
      "stalls": {"waitcnt": 6, "arbiter_not_win": 1}}])"));
  EXPECT_EQ(tools.Analyze({"--launches", "2"})["pc_sampling"][0]["samples"], 5);
}

TEST(PcSampling, AloneTakesOneRunAndShowsInEveryFormat) {
  ScriptedTools tools(Partition());
  AddSamples(tools);
  ASSERT_EQ(tools.Profile({"-b", "21", "--pc-sampling-method", "host_trap"}).status, 0);
  EXPECT_EQ(tools.Runs().size(), 1);
  const std::string workload = tools.Path("workload");
  const std::string text =
      RunRidge({"analyze", "-p", workload, "-b", "21", "--pc-sampling-rows", "1"}).out;
  EXPECT_THAT(text,
              ::testing::ContainsRegex(R"(0x104 +s_waitcnt vmcnt\(0\) +copy.hip:7 +6 +60.00)"));
  EXPECT_THAT(text, ::testing::Not(::testing::AnyOf(HasSubstr("s_endpgm"), HasSubstr("Stall"))));
  ASSERT_EQ(RunRidge({"analyze", "-p", workload, "--output-format", "csv", "--output-name",
                      tools.Path("csv")})
                .status,
            0);
  EXPECT_THAT(ReadSmallFile(tools.Path("csv/pc_samples.csv")),
              HasSubstr("0,0,260,s_waitcnt vmcnt(0),/src/copy.hip:7,,6"));
  ASSERT_EQ(RunRidge({"merge", workload, workload, "-o", tools.Path("merged")}).status, 0);
  EXPECT_EQ(
      AnalyzeAsJson({"-p", tools.Path("merged")})["workloads"][0]["pc_sampling"][0]["samples"], 10);
}

TEST(PcSampling, IsRefusedBeforeAnyRunWhereTheChipCannot) {
  ScriptedTools tools(Partition("gfx90a"));
  EXPECT_THAT(tools.Profile({"--pc-sampling-method", "stochastic"}).err,
              HasSubstr("use --pc-sampling-method host_trap"));
  ScriptedTools later(Partition());
  EXPECT_THAT(later.Profile({"--pc-sampling-interval", "1000"}).err, HasSubstr("such as 1024"));
  EXPECT_TRUE(tools.Runs().empty() && later.Runs().empty());
}

// rocprof-compute 3.3 samples without a kernel trace.
TEST(PcSampling, FindsTheKernelsOfUntracedSamplesByAddress) {
  const TempFolder folder;
  folder.Write("sysinfo.csv", "gpu_arch,gpu_model\ngfx942,MI300X_A1\n");
  const auto sample = [](int dispatch, int offset) {
    return Format(
        R"({{"record": {{"pc": {{"code_object_id": 2, "code_object_offset": {}}}, "dispatch_id": {}}}, "inst_index": -1}})",
        offset, dispatch);
  };
  folder.Write("ps_file_results.json",
               Format(R"json({{"rocprofiler-sdk-tool": [{{
      "code_objects": [{{"code_object_id": 2, "load_delta": 65536}}],
      "kernel_symbols": [
        {{"kernel_id": 1, "code_object_id": 2, "kernel_name": "first", "kernel_object": 65600, "kernel_code_entry_byte_offset": 4032}},
        {{"kernel_id": 2, "code_object_id": 2, "kernel_name": "second", "kernel_object": 65664, "kernel_code_entry_byte_offset": 4224}}],
      "buffer_records": {{"pc_sample_host_trap": [{}, {}, {}, {}]}}}}]}})json",
                      sample(1, 4348), sample(2, 4352), sample(2, 4360), sample(0, 4096)));
  const auto samples = [&] {
    const Json workload = AnalyzeAsJson({"-p", folder.Path()})["workloads"][0];
    EXPECT_THAT(workload["notes"].dump(), HasSubstr("1 PC sample of no known dispatch"));
    std::map<std::string, int> counts;
    for (const Json& kernel : workload["pc_sampling"]) counts[kernel["kernel"]] = kernel["samples"];
    return counts;
  };
  const std::map<std::string, int> expected = {{"first", 1}, {"second", 2}};
  EXPECT_EQ(samples(), expected);
  folder.Write("pmc_perf.csv",
               "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,Start_Timestamp,End_"
               "Timestamp,SQ_WAVES\n"
               "0,second,0,64,64,100,200,1\n1,first,0,64,64,300,400,1\n");
  EXPECT_EQ(samples(), expected);
}

TEST(Attaching, TakesAllPassesInOneVisit) {
  ScriptedTools tools(Partition());
  for (int step = 0; step < 20; ++step) AddLaunches(tools, {0});
  const auto attach = [&](const std::string& variable) {
    const std::string pid(
        Trim(RunProgram({"env", variable, "sh", "-c", "sleep 60 >/dev/null & echo $!"}).out));
    Outcome outcome =
        tools.Profile({"-b", "8", "18.10", "--attach-pid", pid, "--attach-duration-msec", "250"});
    RunProgram({"sh", "-c", "kill " + pid});
    return outcome;
  };
  EXPECT_THAT(attach("ROCP_TOOL_ATTACH=0").err, HasSubstr("ROCP_TOOL_ATTACH=1"));
  const Outcome outcome = attach("ROCP_TOOL_ATTACH=1");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("attached for 250 ms"));
  EXPECT_EQ(tools.Runs().size(), 1);
  EXPECT_EQ(InstanceAvg(tools.Analyze(), "l2.channel.fabric.write_stall.dram", "channel", 3), 5);
}

TEST(KfdTopology, NumbersGpusAsTheProgramSeesThem) {
  ScriptedTools tools(Partition(), 4);
  AddLaunches(tools, {0});
  tools.script["launches"][0]["gpu"] = 3;
  tools.variables = {"ROCR_VISIBLE_DEVICES=1,GPU-000000000000abc4,0", "HIP_VISIBLE_DEVICES=2,1"};
  EXPECT_THAT(tools.Profile({"--no-native-tool", "--gpu-id", "2"}).err,
              HasSubstr("numbered 0 to 1"));
  ASSERT_EQ(tools.Profile({"--no-native-tool", "--no-counters", "--gpu-id", "1"}).status, 0);
  EXPECT_EQ(tools.Analyze()["system_info"]["kfd_node"], 4);
}

}  // namespace
}  // namespace ridge::test
