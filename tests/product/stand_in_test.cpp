// Ridge under the name rocprof-compute, on a scripted AMD machine. The database's command is
// tested in tests/team, which has a server.
#include <span>

#include "base/file.hpp"
#include "collectors/rocm/scripted_rocm_machine.hpp"

namespace ridge::test {
namespace {
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class StandIn : public ScriptedRocmMachine {
 protected:
  StandIn() {
    Install({.arch = "gfx950",
             .properties = {{"gpu_chip_id", "30112"},
                            {"num_xcd", "2"},
                            {"se_per_gpu", "4"},
                            {"cu_per_gpu", "8"},
                            {"max_waves_per_cu", "32"},
                            {"max_sclk", "2000"}}});
    const std::filesystem::path app =
        folder_.Write("app",
                      "#!/bin/sh\necho \"$*\"\nexec scripted_hip_program gpus=gfx950,gfx950 "
                      "knows=SQ_LDS_BANK_CONFLICT,SQ_LDS_IDX_ACTIVE launch=conv,40\n");
    std::filesystem::permissions(app, std::filesystem::perms::owner_all);
  }

  std::string Run(const std::string& command) {
    last_ = Shell(command);
    EXPECT_EQ(last_.status, 0) << command << "\n" << last_.err;
    return last_.out;
  }
};

TEST_F(StandIn, RunsTheCommandsOfAUsersScript) {
  EXPECT_THAT(
      Run("rocprof-compute profile -n grouped_conv_fwd --roofline-data-type FP16 -- ./app 0 1 0 2"),
      HasSubstr("0 1 0 2\n"));
  Run("rocprof-compute analyze -p workloads/grouped_conv_fwd/MI350/ --output-format txt "
      "--output-name full-analysis");
  EXPECT_THAT(ReadSmallFile(Path("full-analysis.txt")),
              AllOf(HasSubstr("conv"), HasSubstr("Speed-of-Light"), HasSubstr("L2 Cache")));
  EXPECT_THAT(Run("rocprof-compute --list-metrics gfx950"), HasSubstr("17.2.0"));

  Run("cp -r workloads/grouped_conv_fwd workloads/a && cp -r workloads/a workloads/b");
  Run("rocprof-compute analyze -p workloads/a/MI350/ -p workloads/b/MI350/ -b 12 "
      "--output-format txt --output-name LDS-comparison");
  EXPECT_THAT(ReadSmallFile(Path("LDS-comparison.txt")),
              AllOf(HasSubstr("Bank Conflict"), Not(HasSubstr("L2 Cache"))));
}

// A command in which `analyze` has a workload and `profile` a program, its exit status, and a text
// that shows the effect or the advice.
struct Case {
  const char* command;
  int status;
  const char* shows;
};

constexpr Case kGeneralCases[] = {
    {"rocprof-compute -v", 0, "rocprofiler-compute version: 3.3.0 (release)"},
    {"rocprof-compute -s", 0, "gfx950"},
    {"rocprof-compute --experimental -VV --list-blocks gfx942", 0, "l2_per_channel"},
    {"rocprof-compute analyze --list-metrics gfx90a", 0, "12.1.3"},
    {"rocprof-compute profile --list-metrics", 2, "--list-available-metrics"},
    {"analyze --config-dir .", 1, "TOML"},
    {"ROCPROF=rocprofv2 profile", 1, "rocprofv3"},
    {"ROCM_VER=6.4 analyze -b 0", 0, "ROCM_VER has no effect"},
    {"ROCPROFCOMPUTE_LOGLEVEL=DEBUG analyze -b 0", 0, "-V"},
    {"ROCPROFCOMPUTE_COLOR=0 analyze -b 0", 0, "NO_COLOR"},
    {"ROOFLINE_BIN=x analyze -b 0", 0, "ROOFLINE_BIN has no effect"},
    {"OMNIPERF_ARCH_OVERRIDE=gfx942 analyze -b 0", 0, "--specs-correction"},
};

constexpr Case kProfileCases[] = {
    {"profile -p p --subpath gpu_model -b 12 && ls p", 0, "MI350\n"},
    {"profile --output-directory o%gpumodel% -b 12 && ls", 0, "oMI350\n"},
    {"profile -d dir -b 12 && profile -d dir -b 12", 1, "--overwrite"},
    {"profile -d dir -b 12 --overwrite", 0, "40 launches"},
    {"profile -k other -b 12", 1, "conv"},
    {"profile --dispatch 4:7 -b 12", 0, "4 launches"},
    {"profile -d 2-4 --launches 7 -b 12", 0, "4 launches"},
    {"profile -d sub --subpath gpu_model -b 12 && ls sub", 0, "MI350\n"},
    {"profile -d a -p b", 2, "the one output directory"},
    {"profile --iteration-multiplexing --dry-run -b 17", 0, "TCC_HIT"},
    {"profile -d 0", 2, "from 1"},
    {"profile --kernel-iteration-range 2-4 -b 12", 0, "3 launches"},
    {"profile --ipblocks TCC --dry-run", 0, "TCC_HIT"},
    {"profile --set launch_stats --dry-run", 0, "SQ_WAVES"},
    {"profile --list-sets", 0, "mem_thruput"},
    {"rocprof-compute profile --list-available-metrics", 0, "17.2.0"},
    {"profile --iteration-multiplexing kernel -b 12 17 | grep -c '^$'", 0, "1"},
    {"profile --attach-pid 2147483647 --attach-duration-msec 5", 2, "--attach-pid"},
    {"profile --roof-only -b 12", 2, "--roof-only"},
    {"profile --pc-sampling --pc-sampling-method host_trap --pc-sampling-interval 0", 2, "from 1"},
    {"profile --no-native-tool --rocprofiler-sdk-tool-path /absent.so", 1, "/absent.so"},
    {"profile --rocprofiler-sdk-library-path /absent.so", 1, "/absent.so"},
    {"profile --join-type grid --dry-run", 0, "--join-type has no effect"},
    {"profile --format-rocprof-output rocpd --dry-run", 0, "has no effect"},
    {"profile --retain-rocpd-output --dry-run", 0, "has no effect"},
    {"profile --target x --dry-run", 0, "has no effect"},
    {"profile --kernel-names --dry-run", 0, "always names"},
    {"profile --kernelVerbose 2 --dry-run", 0, "has no effect"},
    {"profile --hip-trace", 2, "ridge trace"},
    {"profile --kokkos-trace --dry-run", 0, ""},
    {"profile --torch-trace --dry-run", 0, ""},
    {"profile --triton-trace --dry-run", 0, ""},
    {"profile --ml-api-trace --dry-run", 0, ""},
    {"profile --membw-analysis", 2, "-b l2"},
    {"profile --spatial-multiplexing 0 2 4", 2, "rotated"},
    {"profile --i-feel-lucky", 2, "--no-counters"},
    {"profile --use-rocscope", 2, "--no-counters"},
    {"profile --kernel-summaries", 2, "--no-counters"},
};

constexpr Case kAnalyzeCases[] = {
    {"analyze -k 1 -b 0", 0, "2 of 3 launches"},
    {"analyze -d 0 -b 0", 0, "1 of 3 launches"},
    {"analyze --gpu-id 99", 1, "no launch matches --gpu-id 99"},
    {"analyze --metric l2", 0, "17.2"},
    {"analyze --list-kernels", 0, "gemm"},
    {"analyze --list-available-metrics", 0, "17.2.0"},
    {"analyze -n per_wave -b 17", 0, "per wave"},
    {"analyze -t us --decimal 4 --max-kernel-num 1 -b 0", 0, "100.0000"},
    {"analyze --include-cols Description -b 17.1", 0, "Description"},
    {"analyze --cols 0 -b 17.1.2 | tail -1", 0, "Hit Rate\n"},
    {"analyze -o a.txt --save-dfs dfs && ls a.txt dfs", 0, "17.1_"},
    {"analyze --output-format db --output-directory out --output-name n && ls out", 0, "n.db"},
    {"analyze --specs-correction max_sclk:1234 -b 1", 0, "1234"},
    {"analyze --kernelVerbose 9", 2, "from 1 to 5"},
    {"analyze --tui", 1, "terminal"},
    {"analyze --gui 99999", 2, "port"},
    {"analyze --gui 99999 --decimal 3", 2, "--decimal has no effect"},
    {"analyze -R FP64 --sort dispatches --mem-level HBM -b 4", 0, "Roofline"},
    {"analyze --pc-sampling-sorting-type offset --pc-sampling-rows 3 -b 21", 0, "sampl"},
    {"analyze -g -b 17.1.2", 0, "TCC_HIT"},
    {"analyze --debug --debug-single-metric -b 17.1.2", 0, "TCC_HIT"},
    {"analyze --view table -b 3", 0, "Memory Chart"},
    {"analyze --debug --debug-verify-deps", 0, "no packages"},
    {"analyze --dependency", 0, "no packages"},
    {"analyze --report-diff 5 -b 0", 0, "has no effect"},
    {"analyze --membw-analysis -b 0", 0, "has no effect"},
    {"analyze --nodes a", 2, "ridge merge"},
    {"analyze --list-nodes", 2, "ridge merge"},
    {"analyze --spatial-multiplexing", 2, "ridge merge"},
    {"analyze --list-torch-operators", 0, "No launch has its operator"},
    {"analyze --list-triton-operators", 0, "No launch has its operator"},
    {"analyze --torch-operator x", 1, "no launch is inside an operator"},
    {"analyze --triton-operator x", 1, "no launch is inside an operator"},
};

class OldOptions : public StandIn {
 protected:
  void Check(std::span<const Case> cases) {
    const std::string functions = Format(
        "analyze() {{ rocprof-compute analyze -p '{}' \"$@\"; }}\n"
        "profile() {{ rocprof-compute profile --no-roof \"$@\" -- ./app; }}\n",
        SourcePath("tests/fixtures/synthetic-mi200").string());
    for (const Case& each : cases) {
      const Outcome outcome = Shell(functions + each.command);
      EXPECT_EQ(outcome.status, each.status) << each.command << "\n" << outcome.err;
      EXPECT_THAT(outcome.out + outcome.err, HasSubstr(each.shows)) << each.command;
    }
  }
};

TEST_F(OldOptions, GeneralOnesWorkOrSayWhatToUse) { Check(kGeneralCases); }
TEST_F(OldOptions, ThoseOfProfileWorkOrSayWhatToUse) { Check(kProfileCases); }
TEST_F(OldOptions, ThoseOfAnalyzeWorkOrSayWhatToUse) { Check(kAnalyzeCases); }

}  // namespace
}  // namespace ridge::test
