// The planted kernels as real compilers build them, against what those compilers say.

#include <gmock/gmock.h>

#include "isa/scan.hpp"
#include "isa/toolchain.hpp"

namespace ridge::test {
namespace {

using isa::After;
using isa::Before;
using testing::HasSubstr;
using testing::IsEmpty;

uint32_t NumberAfter(std::string_view text, std::string_view mark) {
  return isa::NumberAt(After(text, mark)).value_or(0);
}

size_t Occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

void ExpectTopFinding(const Json& report, const std::string& kernel, const std::string& rule) {
  const Json& top = KernelOf(report, kernel).at("findings").at(0);
  EXPECT_EQ(top["rule"], rule) << kernel;
  EXPECT_EQ(top["file"], "planted.cu") << kernel;
  EXPECT_EQ(top["line"], LineMarked(Planted(), "planted in " + kernel)) << kernel;
  EXPECT_EQ(top["loop_depth"], 1) << kernel;
}

void ExpectPlantedFaults(const Json& report) {
  ExpectTopFinding(report, "spill", "spill");
  ExpectTopFinding(report, "stack_array", "stack_array");
  ExpectTopFinding(report, "prefetch", "vmem_wait");
  ExpectTopFinding(report, "lds_chase", "lds_wait");
  ExpectTopFinding(report, "fp64", "fp64");
  ExpectTopFinding(report, "division", "division");
  EXPECT_EQ(KernelOf(report, "narrow")["findings"].back()["rule"], "narrow_loads");
  EXPECT_EQ(KernelOf(report, "stack_array")["counts"]["spill_stores"], 0);
  EXPECT_EQ(KernelOf(report, "spill")["findings"][0]["inlined_at"].size(), 1);
  for (const char* twin : {"spill_clean", "prefetch_clean", "fp64_clean"}) {
    EXPECT_THAT(KernelOf(report, twin)["findings"], IsEmpty()) << twin;
  }
}

void ExpectAsRemarked(const Json& kernel, std::string_view all_remarks) {
  const std::string_view remarks =
      Before(After(all_remarks, Format("Function Name: {} ", kernel["symbol"].get<std::string>())),
             "Function Name");
  const Json& resources = kernel["resources"];
  EXPECT_EQ(resources["vgpr"], NumberAfter(remarks, " VGPRs: "));
  EXPECT_EQ(resources["agpr"], NumberAfter(remarks, " AGPRs: "));
  EXPECT_EQ(resources["sgpr"], NumberAfter(remarks, "TotalSGPRs: "));
  EXPECT_EQ(resources["scratch_bytes"], NumberAfter(remarks, "[bytes/lane]: "));
  EXPECT_EQ(resources["lds_bytes"], NumberAfter(remarks, "[bytes/block]: "));
  EXPECT_EQ(resources["vgpr_spills"], NumberAfter(remarks, "VGPRs Spill: "));
  EXPECT_EQ(kernel["occupancy"]["waves"], NumberAfter(remarks, "[waves/SIMD]: "));
  EXPECT_LE(kernel["pressure"]["live_vgpr"], resources["total_vgpr"]);
}

void ExpectAsCommented(const Json& kernel, std::string_view assembly) {
  const std::string_view code =
      Before(After(assembly, Format("\n{}:", kernel["symbol"].get<std::string>())), ".Lfunc_end");
  const Json& counts = kernel["counts"];
  EXPECT_EQ(counts["spill_stores"], Occurrences(code, "Folded Spill"));
  EXPECT_EQ(counts["spill_loads"], Occurrences(code, "Folded Reload"));
  EXPECT_EQ(counts["vmem_full_waits"], Occurrences(code, "vmcnt(0)"));
  EXPECT_EQ(counts["lds_full_waits"], Occurrences(code, "lgkmcnt(0)"));
  EXPECT_EQ(counts["matrix"], Occurrences(code, "v_mfma"));
  EXPECT_EQ(kernel["loops"].size(), Occurrences(code, "Loop Header"));
}

void ExpectSame(const Json& report, const Json& other, const Words& members) {
  ASSERT_EQ(other["kernels"].size(), report["kernels"].size());
  for (const Json& kernel : report["kernels"]) {
    for (const std::string& member : members) {
      EXPECT_EQ(KernelOf(other, kernel["symbol"]).at(member), kernel.at(member))
          << kernel["name"] << member;
    }
  }
}

class Compiled : public testing::Test {
 protected:
  [[nodiscard]] std::string Path(const std::string& name) const { return folder_.Path() / name; }
  [[nodiscard]] Json JsonOfText(const std::string& text) const {
    return IsaJson({folder_.Write("saved.txt", text)});
  }

  TempFolder folder_;
};

class Instinct : public Compiled, public testing::WithParamInterface<std::string> {};

TEST_P(Instinct, AssemblyAndCodeObjectAgreeWithClang) {
  SKIP_WITHOUT_LLVM();
  const Words options = {"--offload-arch=" + GetParam(), "--cuda-device-only",
                         "-gline-tables-only"};
  const std::string remarks =
      CompileHip(options + Words{"-S", "-Rpass-analysis=kernel-resource-usage"}, Path("k.s")).err;
  const Json report = IsaJson({Path("k.s")});
  ASSERT_EQ(report["kernels"].size(), 13);
  EXPECT_EQ(report["functions"].at(0)["name"], "Callee(float, int)");
  for (const Json& kernel : report["kernels"]) {
    SCOPED_TRACE(kernel["name"]);
    EXPECT_EQ(kernel["arch"], GetParam());
    ExpectAsRemarked(kernel, remarks);
    ExpectAsCommented(kernel, ReadSmallFile(Path("k.s")));
  }
  ExpectPlantedFaults(report);
  ExpectTopFinding(report, "bubbles", "matrix_nops");
  EXPECT_GE(KernelOf(report, "bubbles")["counts"]["nops_between_matrix"], 3);
  EXPECT_THAT(KernelOf(report, "bubbles_clean")["findings"], IsEmpty());

  CompileHip(options + Words{"--no-gpu-bundle-output"}, Path("k.hsaco"));
  const Json object = IsaJson({Path("k.hsaco")});
  ExpectSame(
      report, object,
      {"arch", "instructions", "resources", "occupancy", "counts", "loops", "waits", "lines"});
  ExpectPlantedFaults(object);
  ExpectSame(report, JsonOfText(RunTool({"llvm-objdump-22", "-d", "-l", Path("k.hsaco")}).out),
             {"instructions", "counts"});
}

INSTANTIATE_TEST_SUITE_P(Archs, Instinct, testing::Values("gfx90a", "gfx942", "gfx950"));

TEST_F(Compiled, RadeonAssemblyAgreesWithClang) {
  SKIP_WITHOUT_LLVM();
  for (const Words& target : {Words{"--offload-arch=gfx1030"}, Words{"--offload-arch=gfx1201"},
                              Words{"--offload-arch=gfx1100", "-mwavefrontsize64"}}) {
    SCOPED_TRACE(target.front());
    const std::string remarks = CompileHip(target + Words{"--cuda-device-only", "-g", "-S",
                                                          "-Rpass-analysis=kernel-resource-usage"},
                                           Path("k.s"))
                                    .err;
    const Json report = IsaJson({Path("k.s")});
    for (const Json& kernel : report["kernels"]) ExpectAsRemarked(kernel, remarks);
    ExpectTopFinding(report, "prefetch", "vmem_wait");
    ExpectTopFinding(report, "stack_array", "stack_array");
  }
}

// Compilers before LLVM 21 write no calls in the comments of .loc.
TEST_F(Compiled, InliningIsAlsoReadFromDwarf) {
  SKIP_WITHOUT_LLVM();
  for (const Words& flags :
       {Words{"-gdwarf-4"}, Words{"-gdwarf-5"}, Words{"-g", "-ffunction-sections"}}) {
    CompileHip(flags + Words{"--offload-arch=gfx942", "--cuda-device-only", "-S"}, Path("k.s"));
    const std::string text = ReadSmallFile(Path("k.s"));
    ASSERT_THAT(text, HasSubstr(" @[ "));
    std::string older;
    for (const std::string_view line : Split(text, '\n'))
      older.append(Before(line, " @[ ")) += '\n';
    ExpectSame(IsaJson({Path("k.s")}), JsonOfText(older), {"lines", "findings"});
  }
}

TEST_F(Compiled, BundlesAndHostProgramsHoldEachTarget) {
  SKIP_WITHOUT_LLVM();
  const std::string targets = "--offload-arch=gfx90a,gfx942";
  CompileHip({targets, "--cuda-device-only"}, Path("plain.hipfb"));
  CompileHip({targets, "--offload-compress", "-fPIC", "-c"}, Path("host.o"));
  RunTool({"clang++-22", "-shared", Path("host.o"), "-o", Path("compressed.so")});
  for (const char* name : {"plain.hipfb", "compressed.so"}) {
    const Json kernels = IsaJson({Path(name), "-k", "^spill$"})["kernels"];
    ASSERT_EQ(kernels.size(), 2) << name;
    EXPECT_EQ(kernels[0]["arch"], "gfx90a");
    EXPECT_EQ(kernels[1]["findings"][0]["rule"], "spill");
    EXPECT_EQ(IsaJson({Path(name), "-k", "^spill$", "--arch", "gfx942"})["kernels"],
              Json::array({kernels[1]}));
  }

  const std::string bundle = ReadSmallFile(Path("plain.hipfb"));
  EXPECT_THAT(RunRidge({"isa", folder_.Write("cut", bundle.substr(0, bundle.size() - 100))}).err,
              HasSubstr("cut off"));
  const Outcome without = RunProgram({"/usr/bin/env", "PATH=", "ROCM_PATH=" + Path("none"),
                                      BuildPath("ridge"), "isa", Path("plain.hipfb")});
  EXPECT_EQ(without.status, 1);
  EXPECT_THAT(without.err, testing::ContainsRegex("takes llvm-objdump.*llvm-22"));
}

// The bytes that the kernel's spill instructions with `opcode` move.
uint32_t SpillBytes(const Json& kernel, const std::string& opcode) {
  uint32_t bytes = 0;
  for (const Json& finding : kernel["findings"]) {
    for (const size_t index : finding["instructions"]) {
      const std::string text = kernel["listing"]["instructions"][index]["text"];
      if (finding["rule"] != "spill" || !isa::Contains(text, opcode)) continue;
      bytes += isa::Contains(text, ".128 ") ? 16 : isa::Contains(text, ".64 ") ? 8 : 4;
    }
  }
  return bytes;
}

TEST_F(Compiled, CubinAgreesWithPtxas) {
  SKIP_WITHOUT_CUDA_TOOLS();
  const std::string log = RunTool({"nvcc", "-cubin", "-arch=sm_90", "-lineinfo", "-Xptxas", "-v",
                                   Planted(), "-o", Path("k.cubin")})
                              .err;
  const Json report = IsaJson({Path("k.cubin"), "--listing"});
  ASSERT_EQ(report["kernels"].size(), 11);
  for (const Json& kernel : report["kernels"]) {
    SCOPED_TRACE(kernel["name"]);
    const std::string_view said =
        Before(After(log, Format("properties for {}\n", kernel["symbol"].get<std::string>())),
               "Compile time");
    EXPECT_EQ(kernel["arch"], "sm_90");
    EXPECT_EQ(kernel["resources"]["vgpr"], NumberAfter(said, "Used "));
    EXPECT_EQ(kernel["resources"]["scratch_bytes"], NumberAfter(said, "    "));
    EXPECT_EQ(kernel["resources"]["lds_bytes"],
              isa::Contains(said, "smem") ? NumberAfter(said, "barriers, ") : 0);
    EXPECT_EQ(SpillBytes(kernel, "STL"), NumberAfter(said, "stack frame, "));
    EXPECT_EQ(SpillBytes(kernel, "LDL"), NumberAfter(said, "spill stores, "));
    EXPECT_LE(kernel["pressure"]["live_vgpr"], kernel["resources"]["vgpr"]);
  }
  ExpectPlantedFaults(report);

  const Json brief = JsonOfText(RunTool({"nvdisasm", "-g", "-c", Path("k.cubin")}).out);
  ExpectSame(report, brief, {"arch", "instructions", "counts"});
  ExpectTopFinding(brief, "spill", "spill");
  const Json dump = JsonOfText(RunTool({"cuobjdump", "-sass", "-res-usage", Path("k.cubin")}).out);
  ExpectSame(report, dump, {"arch", "instructions", "counts", "mix"});
  EXPECT_EQ(KernelOf(dump, "lds_chase")["resources"]["lds_bytes"], 30720);
  const Json ranges = JsonOfText(RunTool({"nvdisasm", "-plr", Path("k.cubin")}).out);
  EXPECT_TRUE(KernelOf(ranges, "lds_chase")["resources"]["lds_bytes"].is_null());

  const Outcome without = RunProgram({"/usr/bin/env", "PATH=", "CUDA_HOME=" + Path("none"),
                                      BuildPath("ridge"), "isa", Path("k.cubin")});
  EXPECT_THAT(without.err, testing::ContainsRegex("takes nvdisasm.*cuda-nvdisasm"));
}

TEST_F(Compiled, CudaHostProgramHoldsEachTarget) {
  SKIP_WITHOUT_CUDA_TOOLS();
  RunTool({"nvcc", "-c", "-gencode=arch=compute_80,code=sm_80",
           "-gencode=arch=compute_90a,code=sm_90a", Planted(), "-o", Path("host.o")});
  const Json kernels = IsaJson({Path("host.o"), "-k", "^spill$"})["kernels"];
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0]["arch"], "sm_80");
  EXPECT_EQ(kernels[1]["findings"][0]["rule"], "spill");
  EXPECT_EQ(IsaJson({Path("host.o"), "-k", "^spill$", "--arch", "sm_90"})["kernels"],
            Json::array({kernels[1]}));
}

}  // namespace
}  // namespace ridge::test
