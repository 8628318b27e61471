#include "store/workload/selection.hpp"

#include <gmock/gmock.h>

#include "select/kernel_labels.hpp"
#include "select/kernel_name.hpp"
#include "select/kernel_symbol.hpp"
#include "support/errors.hpp"
#include "support/workload_builder.hpp"

namespace ridge {
namespace {
using test::ErrorOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Even ids copy and odd ids multiply, which takes longer. Ids from 8 on are on GPU 1, in a range.
Workload Alternating() {
  test::WorkloadBuilder builder;
  builder.Get().range_stacks.push_back({"step", "backward"});
  for (int id = 0; id < 12; ++id) {
    builder.Launch(id % 2 == 0 ? "copy(double*, int)" : "void gemm<64>(float*)",
                   id % 2 == 0 ? 1 : 9);
    builder.Latest().gpu_id = id / 8;
    builder.Latest().ranges = id / 8;
  }
  return builder.Get();
}

std::vector<DispatchIndex> Chosen(const Selection& selection) {
  return Select(Alternating(), selection).dispatches;
}

TEST(Selection, KernelsByTextExpressionOrRow) {
  EXPECT_THAT(Chosen({.kernels = {"copy(double*"}}), ElementsAre(0, 2, 4, 6, 8, 10));
  EXPECT_THAT(Chosen({.kernels = {"^void g.*<\\d+>"}}), ElementsAre(1, 3, 5, 7, 9, 11));
  EXPECT_THAT(Chosen({.kernels = {"0"}}), ElementsAre(1, 3, 5, 7, 9, 11));
  EXPECT_THAT(Chosen({.excluded_kernels = {"gemm"}, .gpu_ids = {"1"}}), ElementsAre(8, 10));
}

TEST(Selection, RowsAreCountedAfterTheDispatchFilter) {
  EXPECT_THAT(Chosen({.kernels = {"0"}, .dispatches = {"0", "2"}}), ElementsAre(0, 2));
}

TEST(Selection, LaunchesAreCountedPerKernelFromOne) {
  EXPECT_THAT(Chosen({.launches = {"2,5"}}), ElementsAre(2, 3, 8, 9));
  EXPECT_THAT(Chosen({.kernels = {"gemm"}, .launches = {"1-/5"}}), ElementsAre(1, 11));
  EXPECT_THAT(Chosen({.kernels = {"copy"}, .launches = {"5-"}}), ElementsAre(8, 10));
  EXPECT_THAT(Chosen({.launches = {"5"}, .gpu_ids = {"1"}}), ElementsAre(8, 9));
}

TEST(Selection, DispatchIdsRangesAndExpressions) {
  EXPECT_THAT(Chosen({.dispatches = {"1", "4-5", "> 10"}}), ElementsAre(1, 4, 5, 11));
  EXPECT_THAT(Chosen({.dispatch_regexes = {"1"}}), ElementsAre(1));
  EXPECT_THAT(Chosen({.dispatch_regexes = {"1\\d|[23]"}}), ElementsAre(2, 3, 10, 11));
  EXPECT_THAT(Chosen({.ranges = {"step"}}), ElementsAre(8, 9, 10, 11));
}

// Launch i runs from 100 i to 100 i + 50 ns after the first one's start, on stream 7 or 9.
Workload OnTwoStreams() {
  Workload workload = Alternating();
  for (int i = 0; Dispatch & dispatch : workload.dispatches) {
    dispatch.start_ns = 5000 + 100 * i;
    dispatch.end_ns = dispatch.start_ns + 50;
    dispatch.duration_ns = 50;
    dispatch.stream = i++ % 3 == 0 ? 7 : 9;
  }
  return workload;
}

TEST(Selection, ByTimeAndStream) {
  const auto chosen = [](const Selection& all) { return Select(OnTwoStreams(), all).dispatches; };
  EXPECT_THAT(chosen({.from = "240ns", .to = "0.41us"}), ElementsAre(2, 3, 4));
  EXPECT_THAT(chosen({.from = "0.001ms"}), ElementsAre(10, 11));
  EXPECT_THAT(chosen({.streams = {"7"}, .to = "1e-6"}), ElementsAre(0, 3, 6, 9));
  const auto error = [&](const Selection& all) { return ErrorOf([&] { chosen(all); }); };
  EXPECT_THAT(error({.from = "1e99"}), HasSubstr("from 0s to 1.15e-06s"));
  EXPECT_THAT(error({.from = "2", .to = "1"}), HasSubstr("--to must be later"));
  EXPECT_THAT(error({.from = "soon"}), HasSubstr("--from takes seconds"));
  EXPECT_THAT(error({.streams = {"8"}}), HasSubstr("there are 7, 9"));
}

TEST(Selection, NeedsTimesAndStreamsToSelectByThem) {
  Workload workload = Alternating();
  for (Dispatch& dispatch : workload.dispatches) dispatch.start_ns = dispatch.end_ns = 0;
  EXPECT_THAT(ErrorOf([&] { Select(workload, {.to = "1"}); }), HasSubstr("has no timestamps"));
  EXPECT_THAT(ErrorOf([&] { Select(workload, {.streams = {"0"}}); }), HasSubstr("which stream"));
}

TEST(Selection, AnEmptyResultSaysWhatThereIs) {
  const auto error = [](const Selection& selection) { return ErrorOf([&] { Chosen(selection); }); };
  EXPECT_THAT(error({.kernels = {"conv"}}), HasSubstr("the kernels are gemm, copy"));
  EXPECT_THAT(error({.kernels = {"2"}}), HasSubstr("run from 0 to 1"));
  EXPECT_THAT(error({.dispatches = {"99"}}), HasSubstr("from 0 to 11"));
  EXPECT_THAT(error({.gpu_ids = {"2"}}), HasSubstr("there are 0, 1"));
  EXPECT_THAT(error({.ranges = {"x"}}), HasSubstr("backward, step"));
  EXPECT_THAT(error({.launches = {"7"}}), HasSubstr("at most 6 launches"));
  EXPECT_THAT(error({.launches = {"0"}}), HasSubstr("numbered from 1"));
  EXPECT_THAT(error({.dispatch_regexes = {"("}}), HasSubstr("--dispatch-regex"));
}

TEST(KernelName, SymbolsAreDemangledAndLoseTheirSuffix) {
  EXPECT_EQ(KernelNameFromSymbol("_Z4copyPdi.kd"), "copy(double*, int)");
  EXPECT_EQ(KernelNameFromSymbol("copy(int) [clone .kd]"), "copy(int)");
  EXPECT_EQ(KernelNameFromSymbol("_Z4gemmIDF16_DF16bEvPf"),
            "void gemm<_Float16, std::bfloat16_t>(float*)");
  EXPECT_EQ(KernelNameFromSymbol("_Z5plainDB24_PfS_S0_DU7_u6__bf16"),
            "plain(_BitInt(24), float*, _BitInt(24), float*, unsigned _BitInt(7), __bf16)");
  EXPECT_EQ(KernelNameFromSymbol("_Znot_mangled"), "_Znot_mangled");
}

TEST(KernelName, TheShortNameIsTheBareFunction) {
  EXPECT_EQ(ShortKernelName("void a::(anonymous namespace)::k<b::c<1>, (d)2>(int, e::f)"), "k");
  EXPECT_EQ(ShortKernelName("std::enable_if<true, void>::type gemv<int>(float)"), "gemv");
  EXPECT_EQ(ShortKernelName("triton_poi_fused_0"), "triton_poi_fused_0");
  EXPECT_EQ(KernelNameToDepth("k<a<b>>(c<d>)", 1), "k<a<>>(c<>)");
}

TEST(KernelName, ClangsNewerSymbolsAreDemangled) {
  EXPECT_EQ(KernelNameFromSymbol("_Z5clearITnDaLi8EEvPf"), "void clear<8>(float*)");
  // The parameters refer to a part of the value's type.
  EXPECT_EQ(KernelNameFromSymbol("_Z1kIfTnNSt9enable_ifIXsr3std7is_sameIT_fEE5valueEiE4typeELi3E"
                                 "TnNS0_IXeqstS1_Li4EEbE4typeELb1EEvPS1_S1_"),
            "void k<float, (3), (true)>(float*, float)");
  EXPECT_THAT(KernelNameFromSymbol("_Z5applyI4halfTnPFT_RKS1_EXadL_Z4reluIS0_ES1_S3_EEEvPS1_"),
              testing::MatchesRegex(R"(void apply<half, .*relu<half>.*>\(half\*\))"));
}

TEST(KernelName, ASymbolOfOver1024CharactersIsDemangled) {
  const std::string type(1100, 'w');
  EXPECT_EQ(KernelNameFromSymbol("_Z4tileI1100" + type + "Li16E4EdgeLN2ns4ModeE2EEvv"),
            "void tile<" + type + ", 16, Edge, (ns::Mode)2>()");
}

TEST(KernelName, TheShortNameSurvivesBracketsThatDoNotBalance) {
  for (const char* name : {
           "void unnamed>::k<unnamed>::Pack<2>, unsigned int, 8>(T1 *, unnamed>::Sizes<T2, 4>)",
           "void a::<unnamed>::k<(int)4, a::<unnamed>::Op>(int)",
           "void k<f(It &)::[lambda() (instance 3)]::operator ()() lambda(int)], 4>(T1)",
           "enable_if<T1 < 3, void>::type k<(N > 2), 1>(int)",
           "void k<float, cut::short<(int)4, at::nat...",
           "ns::k::operator()(int) const",
           "k::{lambda(int)#1}::operator()(int) const",
       }) {
    EXPECT_EQ(ShortKernelName(name), "k") << name;
  }
  EXPECT_EQ(KernelNameToDepth("k<unnamed>::Pack<2>, 8>(int)", 0), "k<>()");
  EXPECT_THAT(KernelLabels({"void elementwise_kernel<4, unnamed>::silu_kernel(It &)::[lambda() "
                            "(instance 1)]>(int)"},
                           40),
              ElementsAre("elementwise_kernel<silu_kernel>"));
}

TEST(KernelLabels, AreShortAndTellNamesakesApart) {
  EXPECT_THAT(KernelLabels({"void gemm<64, float>(float*)", "void gemm<64, double>(double*)",
                            "void tile<16>(int)", "void tile<32>(int)", "copy(double*)"},
                           30),
              ElementsAre("gemm<float>", "gemm<double>", "tile<16>", "tile<32>", "copy"));
  EXPECT_THAT(KernelLabels({"void at::native::vectorized_elementwise_kernel<4, "
                            "at::native::FillFunctor<float>>(int)",
                            "void cutlass::Kernel2<cutlass_80_simt_sgemm>(Params)"},
                           30),
              ElementsAre("vectorized_elementwise<Fill>", "Kernel2<cutlass_80_simt_sgemm>"));
}

TEST(KernelLabels, StayDistinctWhenCut) {
  const std::string first = std::string(2500, 'a') + "1" + std::string(2500, 'a');
  const std::string second = std::string(2500, 'a') + "2" + std::string(2500, 'a');
  EXPECT_THAT(KernelLabels({first, second}, 12),
              testing::AllOf(testing::Each(testing::MatchesRegex(R"(a+\.\.a* \[...\])")),
                             testing::ResultOf(
                                 [](const auto& labels) { return labels[0] != labels[1]; }, true)));
}

}  // namespace
}  // namespace ridge
