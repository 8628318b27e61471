// What the collector reads from real machine code, for each architecture.

#include "cuda/conduct.hpp"

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "base/format.hpp"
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
  EXPECT_EQ(module.kernels.size(), 22U);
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

TEST(Conduct, OfACutModuleIsUnknown) {
  const std::string cubin = Cubin("90");
  EXPECT_THAT(ReadModule(std::string_view(cubin).substr(0, cubin.size() / 2)).kernels,
              testing::IsEmpty());
}

}  // namespace
}  // namespace ridge::collector::cuda
