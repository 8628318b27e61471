#include "roof/amd/kernels.hpp"

#include <array>
#include <optional>

#include "base/format.hpp"

namespace ridge::roof::amd {
namespace {

constexpr std::string_view kBodies =
#include "kernels_hip.inc"
    ;

// As in kernels.hip.
constexpr double kBytesPerIteration = 4 * 16;
constexpr int kVectorInstructions = 256;
constexpr int kMatrixInstructions = 16;
constexpr int kWaveSize = 64;

// Operations or bytes of one CU in a cycle, on CDNA 1 to 4. Where it is 0 the kernel is not used.
using Rates = std::array<double, 4>;

constexpr Rates kL1Rates = {64, 64, 128, 128};
constexpr Rates kLdsRates = {128, 128, 128, 256};

struct VectorInstruction {
  std::string_view type;
  std::string_view opcode;
  std::string_view operands;
  std::string_view register_types;  // Of the accumulator and of the inputs.
  int operations;                   // Of one work-item.
  Rates rates;
  bool is_rated = true;  // If not, `rates` says only where it exists.
};

constexpr std::string_view kFma = "%0, %1, %2, %0";
constexpr auto kVector = std::to_array<VectorInstruction>({
    {"fp16", "v_pk_fma_f16", kFma, "int, int", 4, {256, 256, 256, 256}},
    {"fp32", "v_fma_f32", kFma, "float, float", 2, {128, 0, 0, 0}},
    {"fp32", "v_pk_fma_f32", kFma, "double, double", 4, {0, 256, 256, 256}},
    {"fp64", "v_fma_f64", kFma, "double, double", 2, {64, 128, 128, 128}},
    {"i8", "v_dot4_i32_i8", kFma, "int, int", 8, {512, 512, 512, 512}},
    // Multiplying 32-bit integers is slower than adding three.
    {"i32", "v_add3_u32", kFma, "int, int", 2, {128, 128, 128, 128}},
    {"i64", "v_mad_u64_u32", "%0, vcc, %1, %2, %0", "Size, int", 2, {1, 1, 1, 1}, false},
    {"i64", "v_lshl_add_u64", "%0, %1, 1, %0", "Size, Size", 2, {0, 0, 1, 1}, false},
});

struct MatrixInstruction {
  std::string_view type;
  std::string_view builtin;  // After "__builtin_amdgcn_mfma_".
  std::string_view accumulator;
  std::string_view operand;
  int multiply_adds;  // Of one wavefront.
  Rates rates;
  std::string_view modifiers = "0, 0, 0";
};

constexpr std::string_view kFloats = "Vec<float, 16>";
constexpr std::string_view kInts = "Vec<int, 16>";
constexpr std::string_view kScaled = "scale_f32_32x32x64_f8f6f4";
constexpr int kTile = 32 * 32;
constexpr auto kMatrix = std::to_array<MatrixInstruction>({
    // The first two modifiers of the scaled form choose the operands' formats.
    {"fp4", kScaled, kFloats, "Vec<int, 8>", kTile * 64, {0, 0, 0, 16384}, "4, 4, 0, 0, 0, 0"},
    {"fp6", kScaled, kFloats, "Vec<int, 8>", kTile * 64, {0, 0, 0, 16384}, "2, 2, 0, 0, 0, 0"},
    {"fp8", kScaled, kFloats, "Vec<int, 8>", kTile * 64, {0, 0, 0, 8192}, "0, 0, 0, 0, 0, 0"},
    {"fp8", "f32_32x32x16_fp8_fp8", kFloats, "long", kTile * 16, {0, 0, 4096, 0}},
    {"fp16", "f32_32x32x8f16", kFloats, "Vec<_Float16, 4>", kTile * 8, {1024, 1024, 2048, 0}},
    {"fp16", "f32_32x32x16_f16", kFloats, "Vec<_Float16, 8>", kTile * 16, {0, 0, 0, 4096}},
    {"bf16", "f32_32x32x4bf16", kFloats, "Vec<short, 2>", kTile * 4, {512, 0, 0, 0}},
    {"bf16", "f32_32x32x8bf16_1k", kFloats, "Vec<short, 4>", kTile * 8, {0, 1024, 2048, 0}},
    {"bf16", "f32_32x32x16_bf16", kFloats, "Vec<__bf16, 8>", kTile * 16, {0, 0, 0, 4096}},
    {"tf32", "f32_32x32x4_xf32", kFloats, "Vec<float, 2>", kTile * 4, {0, 0, 1024, 0}},
    {"fp32", "f32_32x32x2f32", kFloats, "float", kTile * 2, {256, 256, 256, 256}},
    {"fp64", "f64_16x16x4f64", "Vec<double, 4>", "double", 16 * 16 * 4, {0, 256, 256, 128}},
    {"i8", "i32_32x32x8i8", kInts, "int", kTile * 8, {1024, 1024, 0, 0}},
    {"i8", "i32_32x32x16_i8", kInts, "long", kTile * 16, {0, 0, 4096, 0}},
    {"i8", "i32_32x32x32_i8", kInts, "Vec<int, 4>", kTile * 32, {0, 0, 0, 8192}},
});

// The index into Rates.
std::optional<size_t> GenerationOf(std::string_view arch) {
  if (arch == "gfx908") return 0;
  if (arch == "gfx90a") return 1;
  if (arch == "gfx940" || arch == "gfx941" || arch == "gfx942") return 2;
  if (arch == "gfx950") return 3;
  return std::nullopt;
}

Kernel MakeKernel(std::string_view ceiling, std::string_view method, std::string_view body,
                  double work, double peak_per_cycle) {
  return {.ceiling = Format("roof_{}", ceiling),
          .method = std::string(method),
          .source = Format("{}\nROOF_KERNEL {}(void* buffer, unsigned iterations) {{\n"
                           "  using namespace bodies;\n  {};\n}}\n",
                           kBodies, kEntryPoint, body),
          .work = work,
          .peak_per_cycle = peak_per_cycle};
}

Kernel DramKernel(std::string_view method, std::string_view body) {
  Kernel kernel = MakeKernel("hbm", method, Format("{}(buffer)", body), kBytesPerIteration, 0);
  kernel.streams = true;
  return kernel;
}

Kernel ReadKernel(std::string_view ceiling, std::string_view body, double peak_per_cycle) {
  return MakeKernel(ceiling, "read", Format("{}(buffer, iterations)", body), kBytesPerIteration,
                    peak_per_cycle);
}

Kernel VectorKernel(const VectorInstruction& vector, size_t generation) {
  const bool writes_carry = vector.operands.find("vcc") != std::string_view::npos;
  return MakeKernel(Format("vector_{}", vector.type), vector.opcode,
                    Format("ROOF_VECTOR({}, \"{} {}\", {})", vector.register_types, vector.opcode,
                           vector.operands, writes_carry ? "\"vcc\"" : ""),
                    vector.operations * kVectorInstructions,
                    vector.is_rated ? vector.rates[generation] : 0);
}

Kernel MatrixKernel(const MatrixInstruction& matrix, size_t generation) {
  return MakeKernel(Format("matrix_{}", matrix.type), Format("mfma_{}", matrix.builtin),
                    Format("using D = {};\n  using A = {};\n"
                           "  ROOF_MATRIX(__builtin_amdgcn_mfma_{}, D, A, {})",
                           matrix.accumulator, matrix.operand, matrix.builtin, matrix.modifiers),
                    2.0 * matrix.multiply_adds / kWaveSize * kMatrixInstructions,
                    matrix.rates[generation]);
}

}  // namespace

std::vector<Kernel> KernelsFor(std::string_view arch) {
  std::vector<Kernel> kernels = {DramKernel("read", "DramRead<false>"),
                                 DramKernel("nontemporal read", "DramRead<true>"),
                                 DramKernel("write", "DramWrite"), DramKernel("copy", "DramCopy")};
  const std::optional<size_t> generation = GenerationOf(arch);
  if (!generation) return kernels;

  // Half of the smallest L2 of one die, and half of the smallest L1.
  kernels.push_back(ReadKernel("l2", "CacheRead<2 << 20>", 0));
  kernels.push_back(ReadKernel("l1", "CacheRead<8 << 10>", kL1Rates[*generation]));
  kernels.push_back(ReadKernel("lds", "LdsRead", kLdsRates[*generation]));
  for (const VectorInstruction& vector : kVector) {
    if (vector.rates[*generation] > 0) kernels.push_back(VectorKernel(vector, *generation));
  }
  for (const MatrixInstruction& matrix : kMatrix) {
    if (matrix.rates[*generation] > 0) kernels.push_back(MatrixKernel(matrix, *generation));
  }
  return kernels;
}

int MemoryTransfersPerCycle(std::string_view arch) {
  constexpr std::array kTransfers = {2, 2, 4, 4};
  const std::optional<size_t> generation = GenerationOf(arch);
  return generation ? kTransfers[*generation] : 0;
}

}  // namespace ridge::roof::amd
