#include "roof/nvidia/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/format.hpp"
#include "roof/nvidia/ptx.hpp"

namespace ridge::roof::nvidia {
namespace {

constexpr PtxTarget kAmpere{"7.0", "sm_80"};
constexpr PtxTarget kAda{"8.7", "sm_89"};
constexpr PtxTarget kHopper{"7.8", "sm_90"};

// Operations of one SM in a cycle, by the data sheets; 0 where they do not say. GeForce boards run
// some matrix formats at half these rates.
struct Rates {
  int capability = 0;
  double fp16 = 0, bf16 = 0, fp32 = 0, fp64 = 0, i32 = 0;
  double matrix_fp16 = 0, matrix_fp64 = 0;
};

constexpr auto kRates = std::to_array<Rates>({
    {75, 256, 0, 128, 4, 128, 0, 0},
    {80, 512, 256, 128, 64, 128, 2048, 128},
    {86, 256, 256, 256, 4, 128, 1024, 0},
    {89, 256, 256, 256, 4, 128, 1024, 0},
    {90, 512, 512, 256, 128, 128, 4096, 256},
    {100, 0, 0, 256, 128, 0, 0, 128},
    {120, 256, 256, 256, 4, 0, 1024, 0},
});

class KernelList {
 public:
  explicit KernelList(int capability) : rates_{capability} {
    const auto* known = std::ranges::find(kRates, capability, &Rates::capability);
    if (known != kRates.end()) rates_ = *known;
  }

  void AddMemory(size_t l2_bytes) {
    constexpr double kL1BytesPerCycle = 128;
    Add("hbm", 0, DramKernel(Access::kRead, 4));
    Add("hbm", 0, DramKernel(Access::kWrite, 1));
    Add("hbm", 0, DramKernel(Access::kCopy, 1));
    // A large L2 has two halves, and each keeps its own copy of what its SMs read.
    const size_t window = std::bit_floor(l2_bytes / 4);
    Add("l2", 0, L2Kernel(Access::kRead, window));
    Add("l2", 0, L2Kernel(Access::kCopy, window / 2));
    Add("l1", kL1BytesPerCycle, L1Kernel());
    Add("lds", kL1BytesPerCycle, SharedMemoryKernel());
  }

  void AddVector() {
    constexpr std::string_view kFma = "$, $, %a0, %a1";
    AddInstruction("vector_fp16", rates_.fp16, {"fma.rn.f16x2", kFma, 4});
    if (rates_.capability >= 80) {
      AddInstruction("vector_bf16", rates_.bf16, {"fma.rn.bf16x2", kFma, 4, 32, 1, kAmpere});
    }
    AddInstruction("vector_fp32", rates_.fp32, {"fma.rn.f32", kFma});
    // Three different 64-bit operands cost an H200 8% of the rate.
    AddInstruction("vector_fp64", rates_.fp64, {"fma.rn.f64", "$, $, $, $", 2, 64});
    AddInstruction("vector_i8", 4 * rates_.i32, {"dp4a.s32.s32", "$, $, %a0, $", 8});
    AddInstruction("vector_i32", rates_.i32, {"mad.lo.s32", kFma});
    // Adding is twice as fast as multiply-adding. Each sum feeds the next, so that none are merged.
    AddInstruction("vector_i64", 0,
                   {"add.s64", "$, $, %a0;\nadd.s64 %a0, %a0, $", 2, 64, 1, {}, 128});
  }

  void AddMatrix() {
    const int capability = rates_.capability;
    // From sm_100 to sm_110 the fastest products are tcgen05's.
    if (capability == 90) AddWarpgroupProducts();
    if (capability == 80 || capability == 86 || capability == 89 || capability == 120) {
      AddWarpProducts();
    }
    if (capability == 89) AddWarpProduct("fp8", 32, "f16.e4m3.e4m3.f16", 2, kAda);
    if (capability == 120) AddNarrowProducts();
    if (rates_.matrix_fp64 > 0) AddDoubleProduct();
  }

  std::vector<Kernel> Take() { return std::move(kernels_); }

 private:
  void Add(std::string_view ceiling, double peak_per_cycle, Kernel kernel) {
    kernel.ceiling = Format("roof_{}", ceiling);
    kernel.peak_per_cycle = peak_per_cycle;
    kernels_.push_back(std::move(kernel));
  }

  void AddInstruction(std::string_view ceiling, double peak_per_cycle,
                      const Arithmetic& arithmetic) {
    Add(ceiling, peak_per_cycle, ArithmeticKernel(arithmetic));
  }

  // A warp multiplies a 16 x `depth` by a `depth` x 8 matrix. A row holds 32 bytes in every format,
  // so the rate grows with the depth.
  void AddWarpProduct(std::string_view type, int depth, std::string_view types,
                      int accumulator_registers, PtxTarget target, std::string_view scales = "") {
    AddInstruction(Format("matrix_{}", type), rates_.matrix_fp16 * depth / 16,
                   {Format("mma.sync.aligned.m16n8k{}.row.col.{}", depth, types),
                    Format("$, {{%a0, %a1, %a2, %a3}}, {{%a4, %a5}}, ${}", scales),
                    2.0 * 16 * 8 * depth / 32, 32, accumulator_registers, target, 64});
  }

  // FP16 accumulators are the ones that run at full rate on every board.
  void AddWarpProducts() {
    AddWarpProduct("fp16", 16, "f16.f16.f16.f16", 2, kAmpere);
    AddWarpProduct("bf16", 16, "f32.bf16.bf16.f32", 4, kAmpere);
    AddWarpProduct("tf32", 8, "f32.tf32.tf32.f32", 4, kAmpere);
    AddWarpProduct("i8", 32, "s32.s8.s8.s32", 4, kAmpere);
  }

  // Of the narrow formats, the block-scaled forms run at full rate on every board.
  void AddNarrowProducts() {
    constexpr PtxTarget kTarget{"8.7", "sm_120a"};
    constexpr std::string_view kScales = ", %a6, {0, 0}, %a7, {0, 0}";
    AddWarpProduct("fp8", 32, "kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e4m3.e4m3.f32.ue8m0", 4,
                   kTarget, kScales);
    AddWarpProduct("fp6", 32, "kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e3m2.e3m2.f32.ue8m0", 4,
                   kTarget, kScales);
    AddWarpProduct("fp4", 64, "kind::mxf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0", 4,
                   kTarget, kScales);
  }

  // Keep this list short: an H200 lowers its clock after some 50 ms of these in a row.
  void AddWarpgroupProducts() {
    const double rate = rates_.matrix_fp16;
    Add("matrix_fp8", 2 * rate, WarpgroupKernel(32, "f32.e4m3.e4m3", "1, 1, 1"));
    Add("matrix_fp16", rate, WarpgroupKernel(16, "f32.f16.f16", "1, 1, 1, 0"));
    Add("matrix_bf16", rate, WarpgroupKernel(16, "f32.bf16.bf16", "1, 1, 1, 0"));
    Add("matrix_tf32", rate / 2, WarpgroupKernel(8, "f32.tf32.tf32", "1, 1, 1"));
    Add("matrix_i8", 2 * rate, WarpgroupKernel(32, "s32.s8.s8", "1"));
  }

  // Ampere's shape runs at half rate on Hopper.
  void AddDoubleProduct() {
    const Arithmetic small{"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",
                           "$, {%a0}, {%a1}, $",
                           2.0 * 8 * 8 * 4 / 32,
                           64,
                           2,
                           kAmpere,
                           64};
    const Arithmetic large{"mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64",
                           "$, {%a0, %a1, %a2, %a3}, {%a4, %a5}, $",
                           2.0 * 16 * 8 * 8 / 32,
                           64,
                           4,
                           kHopper,
                           64};
    AddInstruction("matrix_fp64", rates_.matrix_fp64, rates_.capability < 90 ? small : large);
  }

  Rates rates_;
  std::vector<Kernel> kernels_;
};

}  // namespace

std::vector<Kernel> KernelsFor(int capability, size_t l2_bytes) {
  KernelList list(capability);
  list.AddMemory(l2_bytes);
  list.AddVector();
  list.AddMatrix();
  return list.Take();
}

}  // namespace ridge::roof::nvidia
