// Hand-worked values for the formulas that the conformance data does not reach. All inputs are
// synthetic.
#include <gmock/gmock.h>

#include "catalog/report.hpp"

namespace ridge::test {
namespace {

using Counters = WorkloadBuilder::Counters;

struct OccupancyCase {
  std::string name;
  std::string arch;
  double workgroup_size, vgprs, agprs, sgprs, lds_bytes;
  std::string limit;  // The resource that runs out first.
  double waves;       // That then fit on a compute unit.
  double slots;
};

class Occupancy : public testing::TestWithParam<OccupancyCase> {};

TEST_P(Occupancy, IsThatOfTheScarcestResource) {
  const OccupancyCase& launch = GetParam();
  const Report report = Launched(launch.arch, {.grid_size = 1 << 20,
                                               .workgroup_size = launch.workgroup_size,
                                               .lds_bytes = launch.lds_bytes,
                                               .vgprs = launch.vgprs,
                                               .agprs = launch.agprs,
                                               .sgprs = launch.sgprs});
  EXPECT_DOUBLE_EQ(report["occupancy.theoretical"], 100 * launch.waves / launch.slots);
  EXPECT_DOUBLE_EQ(report["occupancy.limit." + launch.limit], 100 * launch.waves / launch.slots);
}

INSTANTIATE_TEST_SUITE_P(
    Chips, Occupancy,
    testing::ValuesIn(std::vector<OccupancyCase>{
        // 512 registers a lane over 100 + 60 is 3 wavefronts a SIMD.
        {"UnifiedRegisters", "gfx90a", 256, 100, 60, 32, 0, "vgprs", 12, 32},
        // Two files of 256: the larger need, 100, leaves 2 a SIMD.
        {"SeparateRegisters", "gfx908", 256, 100, 60, 32, 0, "vgprs", 8, 40},
        // 800 over 112 is 7 a SIMD.
        {"ScalarRegisters", "gfx942", 256, 32, 0, 112, 0, "sgprs", 28, 32},
        // 21,800 bytes take 22,016, which fit twice in 64 KiB; 21,800 itself would fit three times.
        {"LdsGranule", "gfx942", 256, 32, 0, 32, 21'800, "lds", 8, 32},
        {"LargerLds", "gfx950", 256, 32, 0, 32, 40'960, "lds", 16, 32},
        // 16 barriers for workgroups of 2 wavefronts, but workgroups of 1 need none.
        {"Barriers", "gfx908", 128, 24, 0, 32, 0, "workgroup_size", 32, 40},
        {"NoBarriers", "gfx908", 64, 24, 0, 32, 0, "workgroup_size", 40, 40},
        // 100 registers take 120 of 1536: 12 a SIMD.
        {"Radeon", "gfx1151", 256, 100, 0, 128, 0, "vgprs", 24, 32},
        // Three workgroups of 40 KiB fit the 128 KiB of two CUs.
        {"RadeonPair", "gfx1035", 256, 16, 0, 128, 40'960, "lds", 12, 32},
        // 33 registers take 40: 12 warps a scheduler, so 6 blocks of 8.
        {"RegisterGranule", "sm_90", 256, 33, kUnknown, kUnknown, 0, "vgprs", 48, 64},
        // 50 KiB would fit twice in 100 KiB, but for the driver's 1 KiB.
        {"ReservedShared", "sm_86", 256, 32, kUnknown, kUnknown, 51'200, "lds", 8, 48},
        {"BlockSlots", "sm_89", 32, 32, kUnknown, kUnknown, 0, "workgroup_size", 24, 48},
        {"WholeBlocks", "sm_120", 1024, 32, kUnknown, kUnknown, 0, "workgroup_size", 32, 48}}),
    [](const auto& each) { return each.param.name; });

TEST(LaunchFacts, ComeFromTheGridWhereNoCounterDoes) {
  // 250 workgroups of 100 work-items, each 4 warps; 16 fit on each of 100 SMs.
  const Report report =
      Launched("sm_90", {.grid_size = 25'000, .workgroup_size = 100, .lds_bytes = 0, .vgprs = 32});
  EXPECT_EQ(report["launch.workgroups"], 250);
  EXPECT_EQ(report["launch.waves"], 1000);
  EXPECT_DOUBLE_EQ(report["occupancy.rounds"], 250.0 / 1600);
}

TEST(UnknownAmdChip, GetsNoGuessedOccupancy) {
  const Report report =
      Launched("gfx1399", {.grid_size = 1024, .workgroup_size = 256, .lds_bytes = 0, .vgprs = 32});
  EXPECT_EQ(report["launch.vgprs"], 32);
  EXPECT_EQ(report.Value("occupancy.theoretical").missing, Missing::kNotCollected);
}

TEST(UnknownAmdChip, UsesDerivedCounters) {
  const Report report = Measured(
      "gfx1399", {{"FETCH_SIZE", 250}, {"L2CacheHit", 75}, {"Wavefronts", 16}, {"VALUInsts", 2.5}});
  EXPECT_DOUBLE_EQ(report["l2.fabric.read_bandwidth"], 256);
  EXPECT_EQ(report["l2.hit_rate"], 75);
  EXPECT_EQ(report["inst.vector"], 40);
}

TEST(FabricReads, CountAllThreeSizesOnEveryCdna3Chip) {
  for (const std::string arch : {"gfx940", "gfx941", "gfx942"}) {
    const Report report = Measured(
        arch,
        {{"TCC_EA0_RDREQ_sum", 1000}, {"TCC_EA0_RDREQ_32B_sum", 100}, {"TCC_BUBBLE_sum", 600}});
    EXPECT_EQ(report["l2.fabric.reads_64b"], 300) << arch;
    EXPECT_EQ(report["l2.fabric.reads_128b"], 600) << arch;
    EXPECT_DOUBLE_EQ(report["l2.fabric.read_bandwidth"], 3.2 + 19.2 + 76.8) << arch;
  }
}

TEST(FabricReads, AreUnknownOnGfx950WithoutTheirSizes) {
  const Report report = Measured("gfx950", {{"TCC_EA0_RDREQ_sum", 1000},
                                            {"TCC_EA0_RDREQ_32B_sum", 0},
                                            {"TCC_BUBBLE_sum", 0},
                                            {"FETCH_SIZE", 62.5}});
  EXPECT_EQ(report.Value("l2.fabric.read_bandwidth").missing, Missing::kNotCollected);
}

TEST(CountersOfDifferentPasses, NeverDifferByLessThanZero) {
  const Report report = Measured("gfx90a", {{"TCP_TOTAL_CACHE_ACCESSES_sum", 100},
                                            {"TCP_TCC_READ_REQ_sum", 103},
                                            {"TCP_TCC_WRITE_REQ_sum", 0},
                                            {"TCP_TCC_ATOMIC_WITH_RET_REQ_sum", 0},
                                            {"TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum", 0},
                                            {"TCC_EA0_WRREQ_sum", 50},
                                            {"TCC_EA0_WRREQ_64B_sum", 51}});
  EXPECT_EQ(report["l1.hit_rate"], 0);
  EXPECT_EQ(report["l2.fabric.writes_32b"], 0);
}

TEST(ShortAmdKernel, IsJudgedByItsOwnCycles) {
  // Busy for 900 of the 1000 cycles that a microsecond holds, in a counting window of 9000.
  const Report report =
      Measured("gfx90a", {{"GRBM_GUI_ACTIVE", 9000}, {"SQ_ACTIVE_INST_VALU", 90'000}});
  EXPECT_DOUBLE_EQ(report["vector.utilization"], 10);
  EXPECT_DOUBLE_EQ(report["vector.load"], 90);
  EXPECT_EQ(report.Verdict().limit, Limit::kCompute);
}

TEST(ThrottledAmdKernel, IsJudgedByTheCountedCycles) {
  const Report report =
      Measured("gfx90a", {{"GRBM_GUI_ACTIVE", 500}, {"SQ_ACTIVE_INST_VALU", 45'000}});
  EXPECT_DOUBLE_EQ(report["vector.load"], 90);
}

// Thread instructions by NVIDIA's name for the operation.
Counters ThreadInstructions(const Counters& by_operation) {
  Counters counters;
  for (const auto& [operation, count] : by_operation) {
    counters["smsp__sass_thread_inst_executed_op_" + operation + "_pred_on.sum"] = count;
  }
  return counters;
}

TEST(NvidiaOperations, CountLanesAndMultiplyAdds) {
  const Report report = Measured("sm_90", ThreadInstructions({{"hadd", 4},
                                                              {"hmul", 10},
                                                              {"hfma", 100},
                                                              {"fadd", 2},
                                                              {"fmul", 20},
                                                              {"ffma", 200},
                                                              {"dadd", 3},
                                                              {"dmul", 30},
                                                              {"dfma", 300}}));
  EXPECT_EQ(report["ops.vector.fp16"], 428);
  EXPECT_EQ(report["ops.vector.fp32"], 422);
  EXPECT_EQ(report["ops.vector.fp64"], 633);
  EXPECT_DOUBLE_EQ(report["vector.flops"], 1.483);
}

TEST(NvidiaOperations, IncludePackedFp32OnSm100) {
  const Report report = Measured(
      "sm_100",
      ThreadInstructions(
          {{"fadd", 0}, {"fmul", 0}, {"ffma", 1}, {"fadd2", 10}, {"fmul2", 100}, {"ffma2", 1000}}));
  EXPECT_EQ(report["ops.vector.fp32"], 4222);
}

TEST(NvidiaOperations, AddUpBothKindsOfTensorInstruction) {
  const Report report =
      Measured("sm_90", {{"sm__ops_path_tensor_op_hgmma_src_fp16.sum", 4000},
                         {"sm__ops_path_tensor_op_hmma_src_fp16_dst_fp32.sum", 300},
                         {"sm__ops_path_tensor_op_hmma_src_fp16_dst_fp16.sum", 20}});
  EXPECT_EQ(report["ops.matrix.fp16"], 4320);
  EXPECT_DOUBLE_EQ(report["matrix.flops.fp16"], 4.32);
}

TEST(NvidiaPeaks, AreThoseOfTheA100DataSheet) {
  Counters counters = ThreadInstructions(
      {{"fadd", 0}, {"fmul", 0}, {"ffma", 1}, {"dadd", 0}, {"dmul", 0}, {"dfma", 1}});
  for (const std::string type : {"bf16_dst_fp32", "tf32_dst_fp32", "fp64", "int8"}) {
    counters["sm__ops_path_tensor_src_" + type + ".sum"] = 1;
  }
  const Report report(OneLaunch("sm_80", counters).Fact("cu_per_gpu", 108).Fact("max_sclk", 1410));
  const Counters tera_operations{{"vector.flops.fp64", 9.7},  {"vector.flops.fp32", 19.5},
                                 {"matrix.flops.fp64", 19.5}, {"matrix.flops.tf32", 156},
                                 {"matrix.flops.bf16", 312},  {"matrix.iops.int8", 624}};
  for (const auto& [name, peak] : tera_operations) {
    EXPECT_NEAR(report.Peak(name) / 1000, peak, 0.005 * peak) << name;
  }
}

TEST(NvidiaMemory, HasTheMeaningsOfAmd) {
  const Report report =
      Measured("sm_120", {{"dram__bytes_op_read.sum", 600'000},
                          {"dram__bytes_op_write.sum", 200'000},
                          {"lts__t_sectors_lookup_hit.sum", 30},
                          {"lts__t_sectors_lookup_miss.sum", 10},
                          {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", 3200},
                          {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", 3100}});
  EXPECT_EQ(report["l2.fabric.read_bandwidth"], 600);
  EXPECT_EQ(report["l2.fabric.bandwidth"], 800);
  EXPECT_EQ(report["l2.hit_rate"], 75);
  EXPECT_EQ(report["lds.conflicts_per_access"], 31);  // All 32 lanes in one bank.
  EXPECT_DOUBLE_EQ(report["lds.bandwidth"], 12.8);
}

TEST(NvidiaBankConflicts, AreThoseOfLoadsAndStores) {
  // A transpose: 100 stores with no conflict, and 100 loads with all lanes in one bank.
  const Report report =
      Measured("sm_90", {{"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", 3375},
                         {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", 3200},
                         {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", 100},
                         {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", 3100},
                         {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", 3100},
                         {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", 0}});
  EXPECT_EQ(report["lds.conflicts_per_access"], 15.5);
}

TEST(NvidiaWarpStates, AreSharesOfResidentCycles) {
  const Report report = Measured("sm_90", {{"sm__cycles_elapsed.sum", 100'000},
                                           {"sm__warps_active.sum", 2'000'000},
                                           {"smsp__warps_issue_stalled_barrier.sum", 500'000}});
  EXPECT_EQ(report["wave.stall.barrier"], 25);
  EXPECT_EQ(report["occupancy.waves"], 2000);
}

// Percentages of peak, by CUPTI's name for the counter.
Bottleneck VerdictOn(const Counters& percentages) {
  Counters counters;
  for (const auto& [name, percent] : percentages) {
    counters[name + ".avg.pct_of_peak_sustained_elapsed"] = percent;
  }
  return Measured("sm_90", counters).Verdict();
}

TEST(NvidiaVerdict, NamesTheUnitInsideABroaderOne) {
  const Bottleneck fma = VerdictOn({{"sm__inst_executed", 97}, {"sm__inst_executed_pipe_fma", 94}});
  EXPECT_EQ(fma.limit, Limit::kCompute);
  EXPECT_EQ(fma.compute.unit, "FP32");
  EXPECT_EQ(fma.compute.percent, 97);

  const Bottleneck conflicts = VerdictOn({{"gpu__dram_throughput", 40},
                                          {"l1tex__data_pipe_lsu_wavefronts", 90},
                                          {"l1tex__data_pipe_lsu_wavefronts_mem_shared", 84}});
  EXPECT_EQ(conflicts.limit, Limit::kMemory);
  EXPECT_EQ(conflicts.memory.unit, "shared");
}

TEST(NvidiaVerdict, CountsLoadsAndStoresOnBothSides) {
  const Bottleneck verdict =
      VerdictOn({{"sm__inst_executed_pipe_lsu", 80}, {"l1tex__data_pipe_lsu_wavefronts", 48}});
  EXPECT_EQ(verdict.compute.percent, 80);
  EXPECT_EQ(verdict.memory.percent, 80);
}

TEST(NvidiaVerdict, BlamesLatencyOnlyOnceEveryUnitIsKnown) {
  EXPECT_EQ(VerdictOn({{"sm__inst_executed", 5}, {"gpu__dram_throughput", 8}}).limit,
            Limit::kUndecided);
  EXPECT_EQ(VerdictOn({{"sm__throughput", 5}, {"gpu__compute_memory_throughput", 8}}).limit,
            Limit::kLatency);
}

}  // namespace
}  // namespace ridge::test
