#pragma once

#include <array>
#include <string_view>

namespace ridge {

// A measured ceiling of the roofline. It is a property of the Device, so formulas read it as a fact
// and a workload stores it like any other.
struct CeilingKind {
  std::string_view property;
  std::string_view label;
  std::string_view unit;

  // As reports show it: "hbm", "matrix_fp16".
  [[nodiscard]] constexpr std::string_view Name() const {
    return property.substr(property.find('_') + 1);
  }
};

// A multiply-add is two operations, and matrix rates are those of dense operands.
inline constexpr auto kCeilingKinds = std::to_array<CeilingKind>({
    {"roof_hbm", "DRAM", "GB/s"},
    {"roof_l2", "L2", "GB/s"},
    {"roof_l1", "L1", "GB/s"},
    {"roof_lds", "LDS/shared", "GB/s"},
    {"roof_vector_fp16", "Vector FP16", "GFLOP/s"},
    {"roof_vector_bf16", "Vector BF16", "GFLOP/s"},
    {"roof_vector_fp32", "Vector FP32", "GFLOP/s"},
    {"roof_vector_fp64", "Vector FP64", "GFLOP/s"},
    {"roof_vector_i8", "Vector I8", "GOP/s"},
    {"roof_vector_i32", "Vector I32", "GOP/s"},
    {"roof_vector_i64", "Vector I64", "GOP/s"},
    {"roof_matrix_fp4", "Matrix FP4", "GFLOP/s"},
    {"roof_matrix_fp6", "Matrix FP6", "GFLOP/s"},
    {"roof_matrix_fp8", "Matrix FP8", "GFLOP/s"},
    {"roof_matrix_fp16", "Matrix FP16", "GFLOP/s"},
    {"roof_matrix_bf16", "Matrix BF16", "GFLOP/s"},
    {"roof_matrix_tf32", "Matrix TF32", "GFLOP/s"},
    {"roof_matrix_fp32", "Matrix FP32", "GFLOP/s"},
    {"roof_matrix_fp64", "Matrix FP64", "GFLOP/s"},
    {"roof_matrix_i8", "Matrix I8", "GOP/s"},
});

}  // namespace ridge
