#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "collectors/vulkan/vulkan_machine.hpp"
#include "import/import.hpp"
#include "support/report_json.hpp"
#include "support/traced_events.hpp"

namespace ridge::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsNan;
using testing::MatchesRegex;
using testing::Not;

const std::vector<double> kSixRounds{64, 128, 192, 256, 320, 384};

// A counter's value, or NaN, for each launch of a kernel.
std::vector<double> Values(const Workload& workload, std::string_view counter,
                           std::string_view kernel = "work") {
  std::map<DispatchIndex, double> read;
  for (const Pass& pass : workload.passes) {
    const CounterColumn* column = pass.Find(counter);
    for (size_t row = 0; column && row < pass.dispatches.size(); ++row) {
      read[pass.dispatches[row]] = column->values[row];
    }
  }
  std::vector<double> values;
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i) {
    if (workload.kernels[workload.dispatches[i].kernel].name != kernel) continue;
    values.push_back(read.contains(i) ? read[i] : kUnknown);
  }
  return values;
}

std::vector<double> Invocations(const Workload& workload) {
  return Values(workload, "vulkan__invocations");
}

std::vector<double> Durations(const Workload& workload) {
  std::vector<double> durations;
  for (const Dispatch& dispatch : workload.dispatches) durations.push_back(dispatch.duration_ns);
  return durations;
}

auto HasNote(const char* code, const char* part) {
  return Contains(testing::AllOf(Field(&Note::code, code), Field(&Note::message, HasSubstr(part))));
}

class VulkanProfile : public VulkanMachine {
 protected:
  Workload Profile(const std::string& program, const std::string& options = "") {
    Record("ridge profile " + options, program);
    return ImportWorkload(Path("w"));
  }

  Json Report(const std::string& normalization = "per_kernel") {
    return AnalyzeAsJson({"-p", Path("w"), "-k", "work", "-n", normalization})["workloads"][0];
  }
};

class VulkanRounds : public VulkanProfile, public testing::WithParamInterface<std::string> {};

TEST_P(VulkanRounds, EachExecutionHasItsOwnResults) {
  const Workload workload = Profile(Program(GetParam(), GetParam() == "two_queues"));
  EXPECT_EQ(Invocations(workload), kSixRounds);
  ASSERT_EQ(workload.dispatches.size(), 12);
  for (size_t i = 0; i < 12; ++i) {
    const Dispatch& dispatch = workload.dispatches[i];
    EXPECT_EQ(workload.shapes[dispatch.shape].grid_size, i % 2 ? kSixRounds[i / 2] : 2);
    EXPECT_GT(dispatch.duration_ns, 0);
    // Barriers keep them apart. A new calibration of the clock may fall between two rounds.
    const int64_t slack_ns = i % 2 ? 0 : 1'000'000;
    EXPECT_GE(dispatch.start_ns + slack_ns, i > 0 ? workload.dispatches[i - 1].end_ns : 0);
  }
  EXPECT_THAT(workload.notes, Not(Contains(Field(&Note::code, "partial_recording"))));
}

INSTANTIATE_TEST_SUITE_P(, VulkanRounds,
                         testing::Values("reused", "vulkan_1_0", "simultaneous", "submit2",
                                         "secondary", "resets", "wait_before_signal", "two_queues",
                                         "exit", "hard_exit"),
                         [](const auto& test) { return test.param; });

TEST_F(VulkanProfile, IsValidated) {
  EXPECT_THAT(Shell("ridge profile -- " + Program("invalid")).out, HasSubstr("Validation Error"));
  const std::string layers =
      Shell("VK_LOADER_DEBUG=layer ridge profile -- " + Program("reused")).err;
  EXPECT_THAT(layers.substr(layers.rfind("<Application>")),
              testing::ContainsRegex("RIDGE_profiler.*KHRONOS_validation"));
}

TEST_F(VulkanProfile, FollowsSeveralDevicesAndThreads) {
  std::vector<double> twice = kSixRounds;
  twice.insert(twice.end(), kSixRounds.begin(), kSixRounds.end());
  EXPECT_THAT(Invocations(Profile(Program("two_devices"))),
              testing::UnorderedElementsAreArray(twice));
}

TEST_F(VulkanProfile, GivesAForkedChildAFileOfItsOwn) {
  const Workload workload = Profile(Program("fork"));
  ASSERT_EQ(workload.dispatches.size(), 24);
  EXPECT_EQ(std::ranges::count(workload.dispatches, 1, &Dispatch::process), 12);
  EXPECT_THAT(workload.notes, Each(Field(&Note::code, "vulkan_lacks")));
}

TEST_F(VulkanProfile, FollowsALongCommandBuffer) {
  std::vector<double> expected(2100);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = 64.0 * static_cast<double>(1 + i % 7);
  EXPECT_EQ(Invocations(Profile(Program("long"))), expected);
}

TEST_F(VulkanProfile, GivesNoNumbersForExecutionsThatSharedTheirQueries) {
  for (const std::string scenario : {"held_queues", "device_masks"}) {
    const Workload workload = Profile(Program(scenario, true), "--overwrite");
    EXPECT_THAT(Durations(workload), Each(IsNan())) << scenario;
    EXPECT_THAT(Invocations(workload), Each(IsNan())) << scenario;
    EXPECT_THAT(workload.notes, HasNote("shared_command_buffer", "pending more than once"));
  }
}

TEST_F(VulkanProfile, LeavesTheProgramItsOwnStatisticsQuery) {
  const Workload workload = Profile(Program("own_queries"));
  EXPECT_THAT(Invocations(workload), ElementsAre(IsNan(), 5 * 64));
  EXPECT_THAT(Durations(workload), Each(testing::Gt(0)));
  EXPECT_THAT(workload.notes, HasNote("own_queries", "no invocation counts"));
}

TEST_F(VulkanProfile, StillTimesWhereItCannotEnableAFeature) {
  const Workload workload = Profile(Program("unknown_features"));
  EXPECT_THAT(Durations(workload), Each(testing::Gt(0)));
  EXPECT_THAT(workload.notes, HasNote("vulkan_lacks", "could not take pipelineStatisticsQuery"));
  EXPECT_EQ(Metric(Report(), "launch.grid_size")["missing"], "not_collected");
}

TEST_F(VulkanProfile, NamesAndSizesPipelines) {
  const Workload workload = Profile(Program("names"));
  const auto named = [](const char* pattern) {
    return Field(&Kernel::name, MatchesRegex(pattern));
  };
  EXPECT_THAT(workload.kernels, ElementsAre(named("main<[0-9a-f]{8}>"), named("main<[0-9a-f]{8}>"),
                                            named("blur<[0-9a-f]{8}>"), named("work")));
  const auto sized = [](double grid, double workgroup) {
    return testing::AllOf(Field(&LaunchShape::grid_size, grid),
                          Field(&LaunchShape::workgroup_size, workgroup),
                          Field(&LaunchShape::vgprs, IsNan()));
  };
  EXPECT_THAT(workload.shapes,
              ElementsAre(sized(16, 16), sized(32, 32), sized(8, 8), sized(192, 64)));
}

TEST_F(VulkanProfile, TakesLabelsAsRanges) {
  const Workload workload = Profile(Program("labels"));
  std::vector<std::vector<std::string>> stacks;
  for (const Dispatch& dispatch : workload.dispatches) {
    stacks.push_back(workload.range_stacks[dispatch.ranges]);
  }
  EXPECT_THAT(stacks, ElementsAre(ElementsAre("outer"), ElementsAre("outer", "inner"),
                                  ElementsAre("outer", "inner"), ElementsAre()));
  EXPECT_THAT(Invocations(Profile(Program("labels"), "--overwrite --range inner")),
              ElementsAre(128, 192));
}

TEST_F(VulkanProfile, SelectsKernelsAndLaunches) {
  const Workload workload = Profile(Program("simultaneous"), "-k work --launches 2,5");
  EXPECT_EQ(workload.dispatches.size(), 2);
  EXPECT_THAT(Invocations(workload), ElementsAre(128, 320));
}

// The program's two timestamps enclose the layer's.
TEST_F(VulkanProfile, TimesLieWithinTheProgramsOwn) {
  const Outcome outcome = Shell("ridge profile -d w -- vulkan_tour 1 1024");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::istringstream printed(outcome.out);
  const Workload workload = ImportWorkload(Path("w"));
  ASSERT_EQ(workload.dispatches.size(), 2);
  for (const Dispatch& dispatch : workload.dispatches) {
    std::string name;
    std::string unit;
    double own_us = 0;
    printed >> name >> own_us >> unit;
    EXPECT_EQ(workload.kernels[dispatch.kernel].name, name);
    EXPECT_LE(dispatch.duration_ns / 1000, own_us + 0.1);
    EXPECT_GT(dispatch.duration_ns / 1000, own_us / 10);
  }
}

TEST_F(VulkanProfile, IsOffWithoutTheLauncher) {
  const std::string command = Format("XDG_DATA_DIRS={} VK_LOADER_DEBUG=layer {}",
                                     BuildPath("lib/ridge").string(), Program("reused"));
  EXPECT_THAT(Shell(command).err, Not(HasSubstr("libVkLayer_ridge.so)")));
  EXPECT_THAT(Shell("RIDGE_VULKAN=1 " + command).err, HasSubstr("libVkLayer_ridge.so)"));
}

TEST_F(VulkanProfile, WorksFromAnotherFolder) {
  const Outcome outcome = Shell(Format(
      "mkdir -p 'a b/bin' && cp {0}/ridge 'a b/bin' && cp -rL {0}/lib 'a b' && VK_LOADER_DEBUG="
      "layer 'a b/bin/ridge' profile -d w -- vulkan_program reused",
      BuildPath("").string()));
  EXPECT_THAT(outcome.err, HasSubstr("a b/lib/ridge"));
  EXPECT_EQ(Invocations(ImportWorkload(Path("w"))), kSixRounds);
}

// As on Android.
TEST_F(VulkanProfile, WritesAWorkloadWithNoLauncher) {
  const Outcome outcome = Shell(Format("XDG_DATA_DIRS={} RIDGE_VULKAN=1 RIDGE_VULKAN_OUTPUT=w {}",
                                       BuildPath("lib/ridge").string(), Program("reused")));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(Invocations(ImportWorkload(Path("w"))), kSixRounds);
  EXPECT_THAT(Shell("ridge analyze -p w").err, Not(HasSubstr("rank-0/run-0")));
  EXPECT_THAT(Shell("truncate -s -1 w/*/rank-0/run-0/process-0.rec; ridge analyze -p w").err,
              HasSubstr("process-0.rec ends early"));
}

TEST(RecordedVulkan, OpensWithItsTimesCountsAndStatistics) {
  const Json report = AnalyzeAsJson(
      {"-p", SourcePath("tests/fixtures/recorded-vulkan"), "-k", "triad"})["workloads"][0];
  EXPECT_EQ(report["device"]["model"], "H200");
  EXPECT_EQ(report["kernels"][0]["count"], 20);
  EXPECT_EQ(report["kernels"][0]["median_ns"], 36144);
  EXPECT_EQ(Avg(report, "launch.invocations"), 32768 * 256);
  EXPECT_EQ(Avg(report, "launch.vgprs"), 16);
}

using Lavapipe = VulkanProfile;

TEST_F(Lavapipe, SaysWhatIsMissingAndWhy) {
  const Workload workload = Profile(Program("reused"));
  EXPECT_THAT(workload.notes, HasNote("vulkan_lacks", "lacks VK_KHR_performance_query"));
  const Json report = Report();
  EXPECT_EQ(report["device"]["vendor"], "vulkan");
  EXPECT_EQ(report["device"]["model"], "llvmpipe");
  EXPECT_EQ(Avg(report, "launch.invocations"), 224);
  EXPECT_EQ(Avg(report, "launch.workgroups"), 3.5);
  EXPECT_EQ(Metric(report, "vector.utilization")["missing"], "not_collected");
  EXPECT_THAT(Shell("ridge doctor").out,
              testing::ContainsRegex("Vulkan device 0 +llvmpipe.*Invocation counts +yes.*"
                                     "Counters +no: it lacks VK_KHR_performance_query"));
}

TEST_F(Lavapipe, ReadsRegisterStatistics) {
  Profile(Program("reused", true));
  const Json report = Report();
  EXPECT_EQ(Avg(report, "launch.vgprs"), 40);
  EXPECT_EQ(Avg(report, "launch.spills"), 3);
  EXPECT_EQ(Avg(report, "launch.code_bytes"), 1234);
  EXPECT_EQ(Avg(report, "pipeline__local_memory_size"), 16);
  EXPECT_EQ(Metric(report, "launch.sgprs")["missing"], "not_collected");
}

TEST_F(Lavapipe, RotatesCountersUntilItHasEnough) {
  const Workload workload = Profile(Program("counted", true));
  for (const auto& [counter, value] : {std::pair("counter__gpu_active_cycles.cycles", 5000.0),
                                       std::pair("counter__vram_write_size.bytes", 160.0)}) {
    const std::vector<double> values = Values(workload, counter);
    EXPECT_GE(std::ranges::count(values, value), 4) << counter;
    EXPECT_THAT(values, Each(testing::AnyOf(value, IsNan())));
  }
  EXPECT_THAT(Values(workload, "counter__only_for_whole_buffers"), Each(IsNan()));
  const Json report = Report();
  EXPECT_EQ(Avg(report, "kernel.cycles"), 5000);
  EXPECT_EQ(Avg(report, "vector.utilization"), 87.5);
  EXPECT_EQ(Avg(report, "inst.total"), 1500);
  EXPECT_EQ(Avg(report, "traffic.dram"), 320 + 160);
  EXPECT_EQ(Avg(Report("per_wave"), "traffic.dram"), (320 + 160) / 10);
}

// Each command buffer has two dispatches, of which only the first can be counted.
TEST_F(Lavapipe, MarksCountedDispatchesAndTheGapsAfterThem) {
  const Workload workload = Profile(Program("counted", true));
  const TracedEvents events = EventsOf(Path("w"));
  const auto kernels = events.Of(timeline::EventKind::kKernel);
  const auto stretches = events.Of(timeline::EventKind::kPause);
  const std::vector<double> cycles = Values(workload, "counter__gpu_active_cycles.cycles");
  const std::vector<double> bytes = Values(workload, "counter__vram_write_size.bytes");
  ASSERT_EQ(kernels.size(), 24);
  EXPECT_TRUE(workload.dispatches.front().disturbed);
  for (size_t i = 0; i < kernels.size(); ++i) {
    const bool is_counted = !std::isnan(cycles[i]) || !std::isnan(bytes[i]);
    EXPECT_EQ(workload.dispatches[i].launch, kernels[i].launch);
    EXPECT_EQ((kernels[i].flags & record::kDisturbed) != 0, is_counted) << i;
    const auto covers = [&](const timeline::Event& stretch) {
      return stretch.begin_ns <= kernels[i].begin_ns && stretch.End() >= kernels[i | 1].begin_ns &&
             stretch.End() > kernels[i].begin_ns;
    };
    EXPECT_EQ(std::ranges::any_of(stretches, covers), is_counted) << i;
  }
}

TEST_F(VulkanProfile, KeepsTheReadingsOfAKilledProgram) {
  EXPECT_EQ(Shell("ridge profile -p w -- " + Program("killed")).status, 137);
  EXPECT_EQ(Invocations(ImportWorkload(Path("w"))), kSixRounds);
}

TEST_F(Lavapipe, CountsEveryExecutionOfAReusedBuffer) {
  const Workload workload = Profile(Program("counted_reused", true));
  EXPECT_EQ(std::ranges::count(Values(workload, "counter__valu_busy.percent"), 87.5), 12);
}

TEST_F(Lavapipe, CountsNothingWhenToldOrWithoutTheLock) {
  EXPECT_THAT(Profile(Program("counted", true), "--no-counters").passes, testing::IsEmpty());
  const Workload workload = Profile("STAND_IN=lock " + Program("counted", true), "--overwrite");
  EXPECT_THAT(Values(workload, "counter__valu_busy.percent"), Each(IsNan()));
  EXPECT_THAT(workload.notes, HasNote("vulkan_lacks", "could not take the profiling lock"));
}

TEST_F(Lavapipe, CountsInvocationsOnQueuesWithoutTimestamps) {
  const Workload workload = Profile("STAND_IN=timestamps " + Program("reused", true));
  EXPECT_EQ(Invocations(workload), kSixRounds);
  EXPECT_THAT(Durations(workload), Each(IsNan()));
  EXPECT_THAT(workload.notes, HasNote("untimed_work", "without timestamps"));
}

TEST_F(Lavapipe, ExplainsAProgramThatUsesNoVulkan) {
  const Outcome outcome = Shell("CUDA_VISIBLE_DEVICES= ridge profile -d w -- true");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("it did not use Vulkan"));
  EXPECT_THAT(outcome.err, HasSubstr("For CUDA and ROCm, "));
  EXPECT_FALSE(std::filesystem::exists(Path("w")));
}

#ifdef RIDGE_HAS_SCRIPTED_GPU
TEST_F(Lavapipe, RecordsBesideCuda) {
  const std::string gpu = BuildPath("tests/scripted_gpu");
  const std::string ridge = Format("LD_LIBRARY_PATH={} ridge profile", gpu);
  Record(ridge, Program("reused"));
  const Workload alone = ImportWorkload(Path("w"));
  EXPECT_EQ(Invocations(alone), kSixRounds);
  EXPECT_EQ(alone.passes.size(), 1);

  const Outcome outcome = Shell(
      Format("{} -d both -- sh -c '{}/scripted_program a=1; vulkan_program reused'", ridge, gpu));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Workload both = ImportWorkload(Path("both"));
  EXPECT_EQ(Invocations(both), kSixRounds);
  EXPECT_EQ(both.DeviceOf(both.dispatches.front().gpu_id).api, GpuApi::kCuda);
  EXPECT_EQ(both.DeviceOf(both.dispatches.back().gpu_id).api, GpuApi::kVulkan);
}
#endif

}  // namespace
}  // namespace ridge::test
