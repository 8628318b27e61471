// Kernels' families and labels, and `analyze --by`.

#include "analysis/kernels/groups.hpp"

#include <map>

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "metrics/catalog_files.hpp"
#include "select/kernel_labels.hpp"
#include "select/kernel_name.hpp"
#include "select/kernel_pattern.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kRelu =
    "void at::native::vectorized_elementwise_kernel<8, at::native::(anonymous "
    "namespace)::launch_clamp_scalar(at::TensorIteratorBase&)::{lambda()#1}>(int)";

TEST(KernelFamilies, GoByTheTellingWord) {
  const Catalog catalog = LoadCatalog({});
  const KernelFamilies families(catalog);
  const std::map<std::string_view, std::string_view> expected{
      {"nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_NNT", "matrix product"},
      {"Cijk_Ailk_Bljk_BBS_BH_MT64x64x32", "matrix product"},
      {"void cutlass::Kernel2<cutlass_80_simt_sgemm_128x64_8x5_nn_align1>(Params)",
       "matrix product"},
      {"sm90_xmma_fprop_implicit_gemm_bf16bf16_bf16f32", "convolution"},
      {"igemm_wrw_gtcx3_nhwc_bf16", "convolution"},
      {"_ZN2ck16tensor_operation23kernel_grouped_conv_fwdIDB8_EEv", "convolution"},
      {"void pytorch_flash::flash_bwd_convert_dq_kernel<Traits>(Params)", "attention"},
      {"MIOpenBatchNormBwdSpatial", "normalisation"},
      {"void at::native::batch_norm_backward_reduce_channels_last_kernel<4>(int)", "normalisation"},
      {"triton_poi_fused_addmm_convolution_gelu_3", "elementwise"},
      {"ncclDevKernel_AllReduce_Sum_f32_RING_LL(Args)", "collective"},
      {"void at::native::reduce_kernel<512, 1, MeanOps>(Op)", "reduction"},
      {"void at::native::elementwise_kernel<128, at::native::direct_copy_kernel_cuda(It&)>(int)",
       "copy"},
      {kRelu, "elementwise"},
      {"void fbgemm_gpu::permute_2D_data_kernel<true>(int)", "copy"},
      {"convert_units(float*)", "other"}};
  for (const auto& [name, family] : expected) EXPECT_EQ(families.Of(name), family) << name;
}

TEST(KernelFamilies, HaveOnlyValidBuiltInExpressions) {
  const Catalog catalog = LoadCatalog({});
  ASSERT_FALSE(catalog.families.empty());
  for (const FamilyDefinition& family : catalog.families) {
    for (const std::vector<std::string>* patterns : {&family.functions, &family.names}) {
      for (const std::string& pattern : *patterns)
        EXPECT_EQ(Expression(pattern, Expression::Extent::kPart).Fault(), "") << pattern;
    }
  }
}

TEST(KernelFamilies, OfTheUserComeFirst) {
  const TempFolder folder;
  folder.Write("mine.toml", "[[family]]\nname = 'solver'\nfunctions = ['^my_gemm']\n");
  const Catalog catalog = LoadCatalog(folder.Path());
  EXPECT_EQ(KernelFamilies(catalog).Of("void my_gemm<1>(int)"), "solver");
  EXPECT_EQ(KernelFamilies(catalog).Of("sgemm"), "matrix product");
  folder.Write("mine.toml", "[[family]]\nname = 'solver'\nnames = ['(']\n");
  EXPECT_THAT(ErrorOf([&] { LoadCatalog(folder.Path()); }), HasSubstr("mine.toml"));
}

TEST(KernelNames, AreFoundInSymbolsThatCannotBeDemangled) {
  EXPECT_EQ(ShortKernelName("_ZN5aiter9rms_quantIDB8_EEvPT_"), "rms_quant");
  EXPECT_EQ(ShortKernelName("_Z5scaleDB8_"), "scale");
  EXPECT_EQ(ShortKernelName("_Z99cut"), "_Z99cut");
}

TEST(KernelLabels, NameWhatAGenericKernelDoes) {
  EXPECT_THAT(KernelLabels({kRelu}, 36), ElementsAre("vectorized_elementwise<clamp_scalar>"));
}

TEST(KernelLabels, SelectWhileRecording) {
  const KernelFilter filter({"vectorized_ele..<clamp_scalar>"}, {});
  EXPECT_TRUE(filter.Takes(kRelu));
  EXPECT_FALSE(filter.Takes("void at::native::vectorized_elementwise_kernel<8, AddFunctor>(int)"));
}

TEST(KernelLabels, DoNotSelectByAParameterOrByPosition) {
  EXPECT_FALSE(KernelFilter({"scale<float>"}, {}).Takes("void scale<double>(double*, float)"));
  const std::vector<std::string_view> rows{"aaaaaaaaaaaaXaaaaaaaa", "aaaaaaaaaaaaYaaaaaaaa",
                                           "aaaaaaaaaaaaZaaaaaaaa"};
  const std::string label = KernelLabels({rows[1], rows[2]}, 14)[1];
  EXPECT_THAT(KernelFilter({label}, {}).ChooseAmong(rows), ElementsAre(false, false, true));
  EXPECT_FALSE(KernelFilter({}, {label}).Takes(rows[2]));
}

TEST(KernelLabels, EachSelectTheirOwnKernel) {
  SKIP_WITHOUT_SHARED_DATA();
  const Json kernels =
      AnalyzeAsJson({"-p", SharedPath("field/recordings/resnet-trace")})["workloads"][0]["kernels"];
  std::vector<std::string_view> rows;
  for (const Json& kernel : kernels) rows.push_back(kernel["name"].get_ref<const std::string&>());
  for (const size_t width : {24, 36}) {
    const std::vector<std::string> labels = KernelLabels(rows, width);
    for (size_t row = 0; row < rows.size(); ++row) {
      const KernelFilter filter({labels[row]}, {});
      const std::vector<bool> chosen = filter.ChooseAmong(rows);
      EXPECT_TRUE(chosen[row] && filter.Takes(rows[row])) << labels[row];
      // A label that is part of the name selects as any other pattern does.
      if (rows[row].find(labels[row]) != std::string_view::npos) continue;
      EXPECT_EQ(std::ranges::count(chosen, true), 1) << labels[row];
    }
  }
}

Json GroupsOf(const std::filesystem::path& path, const std::string& by) {
  return AnalyzeAsJson({"-p", path, "--by", by})["workloads"][0]["groups"];
}

TEST(Groups, ByRangeHaveTheWorkLaunchedInside) {
  const Json groups = GroupsOf(SourcePath("examples/workloads/pipeline"), "range");
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0]["name"], "solve");
  EXPECT_EQ(groups[0]["count"], 60 * 5);
  EXPECT_EQ(groups[1]["name"], "prepare");
  EXPECT_EQ(groups[1]["count"], 60 * 50);
  EXPECT_NEAR(groups[0]["percent"].get<double>() + groups[1]["percent"].get<double>(), 100, 1e-9);
}

TEST(Groups, HaveTheGapsThatCopiesEndAndNoneOutsideTheWindow) {
  const TempFolder folder;
  const auto work = [](std::string_view kind, int start_us) {
    return Format(R"({{"ph":"X","cat":"{}","name":"{}","pid":0,"tid":7,"ts":{},"dur":10,)"
                  R"("args":{{"device":0,"stream":7}}}})",
                  kind, kind == "kernel" ? "work" : "Memcpy HtoD", start_us);
  };
  const std::filesystem::path trace = folder.Write(
      "trace.json", Format(R"({{"traceEvents":[{},{},{},{}]}})", work("kernel", 0),
                           work("gpu_memcpy", 1010), work("kernel", 1025), work("kernel", 1040)));
  EXPECT_EQ(GroupsOf(trace, "kernel")[0]["idle_ns"], (1000 + 5 + 5) * 1000);
  const Json late = AnalyzeAsJson({"-p", trace, "--by", "kernel", "--from", "1000us"});
  EXPECT_EQ(late["workloads"][0]["groups"][0]["idle_ns"], (5 + 5) * 1000);
}

TEST(Groups, ByKernelHaveTheKernelsMetrics) {
  const Json groups = GroupsOf(SourcePath("examples/workloads/tour"), "kernel");
  EXPECT_THAT(groups[1]["name"].get<std::string>(), HasSubstr("triad"));
  EXPECT_NEAR(Avg(groups[1], "l2.fabric.read_bytes") / (1 << 28), 1, 0.01);
  EXPECT_EQ(groups[1]["bottleneck"]["limit"], "memory");
}

TEST(Groups, ByFamilyShowWhereRealProgramsSpendAndWait) {
  SKIP_WITHOUT_SHARED_DATA();
  const Json resnet = GroupsOf(SharedPath("field/recordings/resnet-trace"), "family");
  EXPECT_EQ(resnet[0]["name"], "normalisation");
  EXPECT_NEAR(resnet[0]["percent"], 41, 0.5);
  // 191 gaps of about 49 ms come just before the attention kernel.
  const Json decode = GroupsOf(SharedPath("field/recordings/decode-trace"), "family");
  const Json waiting =
      *std::ranges::max_element(decode, {}, [](const Json& one) { return one["idle_ns"]; });
  EXPECT_EQ(waiting["name"], "attention");
  EXPECT_NEAR(waiting["idle_ns"], 191 * 49e6, 1e9);
}

}  // namespace
}  // namespace ridge::test
