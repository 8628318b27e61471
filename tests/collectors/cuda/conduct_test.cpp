// What the collector reads from real machine code, for each architecture.

#include "cuda/code/conduct.hpp"

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "base/format.hpp"
#include "select/kernel_pattern.hpp"
#include "support/paths.hpp"

namespace ridge::collector::cuda {
namespace {

std::string Cubin(const std::string& variant) {
  return ReadSmallFile(test::BuildPath(Format("tests/scripted_gpu/conduct-{}.cubin", variant)));
}

class CompiledKernels : public testing::TestWithParam<const char*> {};

// Each kernel of conduct.cu has the answer in its name.
TEST_P(CompiledKernels, HaveTheConductOfTheirSource) {
  if (!std::filesystem::exists(
          test::BuildPath(Format("tests/scripted_gpu/conduct-{}.cubin", GetParam()))))
    GTEST_SKIP() << "this nvcc does not know the architecture";
  const std::string cubin = Cubin(GetParam());
  const ModuleFacts module = ReadModule(cubin);
  EXPECT_EQ(module.kernels.size(), 31U);
  EXPECT_FALSE(module.has_managed_variables);
  // Where code is not inlined, a call in a loop can be enough to be taken for polling.
  const bool is_exact = std::isdigit(GetParam()[0]) != 0;
  for (const auto& [symbol, code, conduct] : module.kernels) {
    if (is_exact || symbol.starts_with("polls")) {
      EXPECT_EQ(conduct.polls, symbol.starts_with("polls")) << symbol;
    }
    EXPECT_EQ(conduct.calls_out, symbol.starts_with("calls")) << symbol;
    EXPECT_EQ(conduct.calls_runtime, symbol == "calls_runtime") << symbol;
  }
}

INSTANTIATE_TEST_SUITE_P(, CompiledKernels,
                         testing::Values("80", "89", "90", "100", "120", "separate", "debug"),
                         [](const auto& test) { return test.param; });

TEST(Conduct, OfAnUnknownArchitectureIsTheWorst) {
  constexpr size_t kFlags = 0x30;
  std::string cubin = Cubin("90");
  cubin[kFlags] = cubin[kFlags + 1] = 127;
  const ModuleFacts module = ReadModule(cubin);
  ASSERT_FALSE(module.kernels.empty());
  for (const ModuleFacts::Kernel& kernel : module.kernels) EXPECT_TRUE(kernel.conduct.polls);
}

TEST(Conduct, OfALibraryKernelIsKnownByItsName) {
  const NamePatterns known({kSelfContainedKernels});
  for (const char* name :
       {"nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_NNT", "ampere_sgemm_128x64_nn",
        "sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_tilesize128x64x8_stage3",
        "void cutlass::Kernel2<cutlass_80_simt_sgemm_256x128_8x4_nn_align1>(Params)",
        "std::enable_if<!(false), void>::type internal::gemvx::kernel<int, int, float>(Params)",
        "void cublasLt::splitKreduce_kernel<32, 16, int, float>(Params)",
        "void at_cuda_detail::cub::detail::scan::DeviceScanKernel<Policy>(int)",
        "void cub::CUB_200700_900_NS::DeviceSelectSweepKernel<Policy>(int)"}) {
    EXPECT_TRUE(known.AnyMatches(name)) << name;
  }
  for (const char* name : {"sm90_xmma_gemm_e4m3bf16_e4m3f32_f32_tn_n_tilesize128x128x128",
                           "void cutlass::device_kernel<DistributedGemm>(Params)",
                           "void serve<cub::DeviceScanKernel<Policy> >(int*)", "my_gemm_largek"}) {
    EXPECT_FALSE(known.AnyMatches(name)) << name;
  }
}

TEST(Conduct, OfACutModuleIsUnknown) {
  const std::string cubin = Cubin("90");
  EXPECT_THAT(ReadModule(std::string_view(cubin).substr(0, cubin.size() / 2)).kernels,
              testing::IsEmpty());
}

}  // namespace
}  // namespace ridge::collector::cuda
