// Real recordings, against the answers that come with them.

#include <numeric>

#include <gmock/gmock.h>

#include "base/statistics.hpp"
#include "import/import.hpp"
#include "store/workload/faults.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"

namespace ridge::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Recorded : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_SHARED_DATA(); }
};

Workload Open(std::string_view name) { return ImportWorkload(SharedPath("workloads") / name); }

double Sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Those of `values` that belong to launches of one kernel.
std::vector<double> Of(const Workload& workload, std::string_view kernel,
                       const std::vector<double>& values) {
  std::vector<double> kept;
  for (size_t i = 0; i < values.size(); ++i) {
    if (workload.kernels[workload.dispatches[i].kernel].name.find(kernel) != std::string::npos)
      kept.push_back(values[i]);
  }
  return kept;
}

TEST_F(Recorded, EveryRecordingHasItsChipDispatchesAndKernels) {
  struct Known {
    std::string_view path, arch;
    size_t dispatches, kernels;
  };
  for (const Known& known : std::initializer_list<Known>{
           {"vcopy-mi100", "gfx908", 3, 1},
           {"vcopy-mi200", "gfx90a", 3, 1},
           {"vcopy-mi300a", "gfx942", 3, 1},
           {"vcopy-mi300x", "gfx942", 3, 1},
           {"vcopy-mi300x-long", "gfx942", 3, 1},
           {"vcopy-mi350", "gfx950", 3, 1},
           {"vcopy-mi300a-no-times", "gfx942", 3, 1},
           {"vcopy-mi300x-no-times", "gfx942", 3, 1},
           {"vcopy-mi200-only-sq", "gfx90a", 3, 1},
           {"vcopy-mi200-only-tcc", "gfx90a", 3, 1},
           {"rocblas-gemm-mi210", "gfx90a", 2, 2},
           {"copy-mi210", "gfx90a", 1, 1},
           {"two-gemms-mi210", "gfx90a", 2, 2},
           {"mat-mult-mi250x", "gfx90a", 1, 1},
           {"gemm-no-swizzle-mi325x", "gfx942", 270, 32},
           {"gemm-swizzle-mi325x", "gfx942", 270, 32},
           {"flash-mla-mi308x", "gfx942", 58, 13},
           {"fortran-openmp-mi300a", "gfx942", 6, 3},
           {"v3-attention-two-runs/hit_rate_counter_collection.csv", "gfx950", 241, 30},
           {"v3-attention-two-runs/lds_conflict_counter_collection.csv", "gfx950", 669, 49},
           {"v3-lds-bank-test/bank_test_counter_collection.csv", "gfx950", 3, 2},
           {"v3-multipass", "gfx90a", 1, 1},
           {"v3-kernel-trace", "gfx942", 70, 16},
           {"v3-api-trace", "gfx1035", 1, 1},
           {"v3-llama-decode", "", 144, 17},
           {"v3-llama-decode/decode_stall_counter_collection.csv", "", 34, 17},
           {"v3-json-training", "gfx950", 43'915, 80},
           {"ncu-gemm", "sm_86", 9, 8}}) {
    SCOPED_TRACE(known.path);
    const Workload workload = Open(known.path);
    EXPECT_EQ(workload.devices[0].arch, known.arch);
    EXPECT_EQ(workload.dispatches.size(), known.dispatches);
    EXPECT_EQ(workload.kernels.size(), known.kernels);
    EXPECT_EQ(FirstFault(workload), "");
  }
}

TEST_F(Recorded, Durations) {
  EXPECT_EQ(Sum(Durations(Open("vcopy-mi200"))), 52'320);
  EXPECT_THAT(Durations(Open("vcopy-mi300a")), ElementsAre(7612, 6370, 6009));
  EXPECT_EQ(Durations(Open("vcopy-mi300x-long"))[1], 6730);
  EXPECT_NEAR(Durations(Open("vcopy-mi350"))[1], 16'919.8, 1e-6);
  EXPECT_THAT(Durations(Open("copy-mi210")), ElementsAre(149'760));
  EXPECT_THAT(Durations(Open("two-gemms-mi210")), ElementsAre(21'760, 69'120));
  EXPECT_THAT(Durations(Open("mat-mult-mi250x")), ElementsAre(360'800));
  EXPECT_THAT(Durations(Open("v3-api-trace")), ElementsAre(4'513'902));
  EXPECT_EQ(Durations(Open("ncu-gemm"))[0], 10'776'576);
  const Workload trace = Open("v3-kernel-trace");
  EXPECT_EQ(Sum(Of(trace, "micro_tk", Durations(trace))), 43'129'931);
  const Workload training = Open("v3-json-training");
  EXPECT_EQ(Of(training, "ncclDevKernel_Generic_1", Durations(training)).size(), 1310);
  const Workload fortran = Open("fortran-openmp-mi300a");
  EXPECT_NEAR(
      Sum(Of(fortran, fortran.kernels[0].name, Durations(fortran))) / Sum(Durations(fortran)), 0.99,
      0.005);
  EXPECT_EQ(fortran.dispatches[0].gpu_id, 4);
}

TEST_F(Recorded, Counters) {
  constexpr double kEightMebibytes = 8 << 20;
  EXPECT_THAT(Values(Open("vcopy-mi100"), "TCC_EA0_RDREQ_sum"),
              Each(DoubleNear(kEightMebibytes / 64, 0.005 * kEightMebibytes / 64)));
  EXPECT_THAT(Values(Open("vcopy-mi300x"), "TCP_TCC_READ_REQ_sum"), Each(kEightMebibytes / 128));
  EXPECT_THAT(Values(Open("vcopy-mi300x-long"), "TCP_TCC_WRITE_REQ_sum"),
              Each(kEightMebibytes / 64));
  EXPECT_THAT(Values(Open("copy-mi210"), "TCC_EA0_RDREQ_sum"), ElementsAre(80'001'600 / 64));
  EXPECT_EQ(Sum(Values(Open("rocblas-gemm-mi210"), "SQ_INSTS_VALU_MFMA_MOPS_F32")) * 512,
            8'796'093'022'208);
  EXPECT_EQ(Values(Open("ncu-gemm"), "sm__sass_thread_inst_executed_op_ffma_pred_on.sum")[0],
            1 << 30);
  const Workload multipass = Open("v3-multipass");
  EXPECT_EQ(multipass.passes.size(), 12);
  EXPECT_THAT(Values(multipass, "FETCH_SIZE"), ElementsAre(1552.5625));
}

TEST_F(Recorded, TheTwoGemmsHaveTheirMedianTimes) {
  for (const auto& [name, median] :
       {std::pair("gemm-no-swizzle-mi325x", 184'212), {"gemm-swizzle-mi325x", 185'955}}) {
    const Workload workload = Open(name);
    std::vector<double> durations = Of(workload, "micro_tk", Durations(workload));
    EXPECT_EQ(durations.size(), 60);
    EXPECT_NEAR(Median(durations), median, 0.5);
  }
}

TEST_F(Recorded, FlashMlaGetsItsOwnTimesBack) {
  const Workload workload = Open("flash-mla-mi308x");
  EXPECT_EQ(Sum(Of(workload, "flash_fwd_splitkv_mla_kernel", Durations(workload))), 127'863'544);
  EXPECT_THAT(Notes(workload, "unmatched_dispatches"), HasSubstr("129 dispatches"));
}

TEST_F(Recorded, FlashMlaFindsThemInALevelFileIfItMust) {
  const TempFolder folder;
  for (const char* file : {"pmc_perf.csv", "SQ_LEVEL_WAVES.csv"}) {
    std::filesystem::copy(SharedPath("workloads/flash-mla-mi308x") / file, folder.Path());
  }
  EXPECT_EQ(Durations(ImportWorkload(folder.Path())), Durations(Open("flash-mla-mi308x")));
}

TEST_F(Recorded, RoundedTimestampsLeaveTheCounters) {
  for (const char* name : {"vcopy-mi300a-no-times", "vcopy-mi300x-no-times"}) {
    const Workload workload = Open(name);
    EXPECT_THAT(Durations(workload), Each(kNone));
    EXPECT_THAT(Values(workload, "SQ_WAVES"), Each(16'384));
    EXPECT_THAT(Notes(workload, "rounded_timestamps"), HasSubstr("3 durations unknown"));
  }
}

TEST_F(Recorded, DifferentRunsStayApart) {
  EXPECT_THAT(ErrorOf([] { Open("v3-attention-two-runs"); }),
              AllOf(HasSubstr("hit_rate"), HasSubstr("lds_conflict")));
  EXPECT_EQ(
      Values(Open("v3-lds-bank-test/bank_test_counter_collection.csv"), "SQ_LDS_BANK_CONFLICT")[2],
      0);
  EXPECT_EQ(
      Values(Open("v3-lds-bank-test/phase_test_counter_collection.csv"), "SQ_LDS_BANK_CONFLICT")[2],
      1);
  EXPECT_THAT(Notes(Open("v3-llama-decode"), "other_runs"),
              HasSubstr("decode_fetch_counter_collection.csv"));
}

TEST_F(Recorded, AnAbortedProfileIsAnError) {
  EXPECT_THAT(ErrorOf([] { Open("aborted-mi350"); }), HasSubstr("the profile failed"));
}

}  // namespace
}  // namespace ridge::test
