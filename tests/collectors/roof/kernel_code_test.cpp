// Compiles the benchmark's kernels for every architecture, without a GPU.

#include <algorithm>
#include <cstdio>
#include <map>

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "roof/amd/kernels.hpp"
#include "roof/nvidia/kernels.hpp"
#include "store/workload/ceilings.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::roof {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr int kNotInstalled = 127;

test::Outcome RunTool(std::vector<std::string> command) {
  command.insert(command.begin(), "/usr/bin/env");
  return test::RunProgram(command);
}

// "fp16 bf16", in the order of reports.
std::string MatrixTypes(const std::vector<Kernel>& kernels) {
  constexpr std::string_view kPrefix = "roof_matrix_";
  for (const Kernel& kernel : kernels) {
    EXPECT_EQ(std::ranges::count(kCeilingKinds, kernel.ceiling, &CeilingKind::property), 1);
  }
  std::vector<std::string> types;
  for (const CeilingKind& kind : kCeilingKinds) {
    const bool is_measured = std::ranges::count(kernels, kind.property, &Kernel::ceiling) > 0;
    if (is_measured && kind.property.starts_with(kPrefix)) {
      types.emplace_back(kind.property.substr(kPrefix.size()));
    }
  }
  return Join(types, " ");
}

TEST(KernelChoice, MatrixCeilingsAreThoseWhoseBestInstructionIsUsed) {
  const auto nvidia = [](int sm) { return MatrixTypes(nvidia::KernelsFor(sm, 4 << 20)); };
  EXPECT_EQ(nvidia(80), "fp16 bf16 tf32 fp64 i8");
  EXPECT_EQ(nvidia(86), "fp16 bf16 tf32 i8");
  EXPECT_EQ(nvidia(89), "fp8 fp16 bf16 tf32 i8");
  EXPECT_EQ(nvidia(90), "fp8 fp16 bf16 tf32 fp64 i8");
  EXPECT_EQ(nvidia(100), "fp64");
  EXPECT_EQ(nvidia(120), "fp4 fp6 fp8 fp16 bf16 tf32 i8");
  EXPECT_EQ(nvidia(130), "");
  EXPECT_EQ(MatrixTypes(amd::KernelsFor("gfx908")), "fp16 bf16 fp32 i8");
  EXPECT_EQ(MatrixTypes(amd::KernelsFor("gfx90a")), "fp16 bf16 fp32 fp64 i8");
  EXPECT_EQ(MatrixTypes(amd::KernelsFor("gfx942")), "fp8 fp16 bf16 tf32 fp32 fp64 i8");
  EXPECT_EQ(MatrixTypes(amd::KernelsFor("gfx950")), "fp4 fp6 fp8 fp16 bf16 fp32 fp64 i8");
  EXPECT_EQ(MatrixTypes(amd::KernelsFor("gfx1100")), "");
}

class PtxKernels : public testing::TestWithParam<int> {};

TEST_P(PtxKernels, AssembleWithoutSpillsOrWarnings) {
  const std::string arch = Format("sm_{}", GetParam());
  if (RunTool({"ptxas", "--help"}).out.find(arch) == std::string::npos) {
    GTEST_SKIP() << "no ptxas that knows " << arch << " is on the PATH";
  }
  const test::TempFolder folder;
  for (const Kernel& kernel : nvidia::KernelsFor(GetParam(), 4 << 20)) {
    SCOPED_TRACE(kernel.ceiling + " " + kernel.method);
    const bool is_specific = kernel.source.find(arch + "a\n") != std::string::npos;
    const test::Outcome ptxas = RunTool(
        {"ptxas", "--verbose", "--warning-as-error", "-arch", arch + (is_specific ? "a" : ""), "-o",
         folder.Path() / "roof.cubin", folder.Write("roof.ptx", kernel.source)});
    EXPECT_EQ(ptxas.status, 0) << ptxas.err;
    EXPECT_THAT(ptxas.err, HasSubstr(" 0 bytes spill stores"));
    EXPECT_THAT(ptxas.err, Not(HasSubstr("Performance Loss")));
  }
}

INSTANTIATE_TEST_SUITE_P(, PtxKernels, testing::Values(75, 80, 86, 89, 90, 100, 120),
                         testing::PrintToStringParamName());

// How often each instruction occurs in the kernel's loop, or in all of it if it has none.
std::map<std::string, int> Instructions(std::string_view assembly) {
  if (const size_t loop = assembly.find("Loop Header"); loop != std::string_view::npos) {
    assembly = assembly.substr(loop, assembly.find("s_cbranch", loop) - loop);
  }
  std::map<std::string, int> counts;
  for (const std::string_view line : Split(assembly, '\n')) {
    if (line.starts_with('\t')) ++counts[std::string(line.substr(1, line.find(' ') - 1))];
  }
  return counts;
}

// Bytes or operations of one work-item, worked out from an instruction's name alone.
double WorkOf(const std::string& name) {
  int m = 0;
  int n = 0;
  int k = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the names are ours.
  if (std::sscanf(name.c_str(), "v_mfma_%*3s_%dx%dx%d", &m, &n, &k) == 3) {
    return 2.0 * m * n * k / 64;
  }
  static const std::map<std::string, double> work = {{"global_load_dwordx4", 16},
                                                     {"global_store_dwordx4", 16},
                                                     {"ds_read_b128", 16},
                                                     {"v_pk_fma_f16", 4},
                                                     {"v_fma_f32", 2},
                                                     {"v_pk_fma_f32", 4},
                                                     {"v_fma_f64", 2},
                                                     {"v_dot4_i32_i8", 8},
                                                     {"v_add3_u32", 2},
                                                     {"v_mad_u64_u32", 2},
                                                     {"v_lshl_add_u64", 2}};
  return work.contains(name) ? work.at(name) : 0;
}

// A part of the instruction that each ceiling must use, as a regular expression.
const std::map<std::string, std::string> kIntended = {{"roof_hbm", "global_(load|store)_dwordx4"},
                                                      {"roof_l2", "global_load_dwordx4"},
                                                      {"roof_l1", "global_load_dwordx4"},
                                                      {"roof_lds", "ds_read_b128"},
                                                      {"roof_vector_fp16", "fma_f16"},
                                                      {"roof_vector_fp32", "fma_f32"},
                                                      {"roof_vector_fp64", "fma_f64"},
                                                      {"roof_vector_i8", "dot4_i32_i8"},
                                                      {"roof_vector_i32", "add3_u32"},
                                                      {"roof_vector_i64", "(mad|add)_u64"},
                                                      {"roof_matrix_fp4", "f8f6f4"},
                                                      {"roof_matrix_fp6", "f8f6f4"},
                                                      {"roof_matrix_fp8", "f8f6f4|fp8_fp8"},
                                                      {"roof_matrix_fp16", "mfma.*[0-9_]f16"},
                                                      {"roof_matrix_bf16", "mfma.*bf16"},
                                                      {"roof_matrix_tf32", "mfma.*xf32"},
                                                      {"roof_matrix_fp32", "mfma.*x2_?f32"},
                                                      {"roof_matrix_fp64", "mfma_f64"},
                                                      {"roof_matrix_i8", "mfma.*i8"}};

void ExpectIntendedWork(const Kernel& kernel, const std::string& assembly) {
  const auto is_intended = testing::ContainsRegex(kIntended.at(kernel.ceiling));
  double work = 0;
  int others = 0;
  for (const auto& [name, count] : Instructions(assembly)) {
    if (testing::Value(name, is_intended)) {
      work += count * WorkOf(name);
    } else if (name.starts_with("v_")) {
      others += count;
    }
  }
  EXPECT_EQ(work, kernel.work);
  const bool is_arithmetic = kernel.ceiling.find('_', 5) != std::string::npos;
  EXPECT_EQ(is_arithmetic ? others : 0, 0);
  EXPECT_THAT(assembly, HasSubstr("; ScratchSize: 0\n"));
}

class HipKernels : public testing::TestWithParam<std::string> {};

TEST_P(HipKernels, DoExactlyTheWorkTheyAreCreditedWith) {
  if (RunTool({"clang-22", "--version"}).status == kNotInstalled) {
    GTEST_SKIP() << "clang-22 is not on the PATH";
  }
  const test::TempFolder folder;
  for (const Kernel& kernel : amd::KernelsFor(GetParam())) {
    SCOPED_TRACE(kernel.ceiling + " " + kernel.method);
    const test::Outcome clang = RunTool(
        {"clang-22", "--offload-arch=" + GetParam(), "--cuda-device-only", "-nogpuinc", "-nogpulib",
         "-std=c++17", "-O3", "-Werror", "-S", "-o", "-", folder.Write("roof.hip", kernel.source)});
    ASSERT_EQ(clang.status, 0) << clang.err;
    ExpectIntendedWork(kernel, clang.out);
    if (kernel.ceiling == "roof_matrix_fp4") {
      EXPECT_THAT(clang.out, HasSubstr("cbsz:4 blgp:4"));
    } else if (kernel.ceiling == "roof_matrix_fp6") {
      EXPECT_THAT(clang.out, HasSubstr("cbsz:2 blgp:2"));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, HipKernels, testing::Values("gfx908", "gfx90a", "gfx942", "gfx950"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace ridge::roof
