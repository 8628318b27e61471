#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "store/workload/workload.hpp"

namespace ridge {

inline constexpr std::string_view kRooflineCsv = "roofline.csv";

struct RooflineColumn {
  std::string_view heading;
  std::string_view property;  // Empty for a ceiling that no chip has.
};

// Those of rocprof-compute 3.3, and last one of Ridge's own.
inline constexpr auto kRooflineColumns = std::to_array<RooflineColumn>({
    {"HBMBw", "roof_hbm"},
    {"L2Bw", "roof_l2"},
    {"L1Bw", "roof_l1"},
    {"LDSBw", "roof_lds"},
    {"FP8Flops", ""},
    {"FP16Flops", "roof_vector_fp16"},
    {"BF16Flops", "roof_vector_bf16"},
    {"FP32Flops", "roof_vector_fp32"},
    {"FP64Flops", "roof_vector_fp64"},
    {"I8Ops", "roof_vector_i8"},
    {"I32Ops", "roof_vector_i32"},
    {"I64Ops", "roof_vector_i64"},
    {"MFMAF4Flops", "roof_matrix_fp4"},
    {"MFMAF6Flops", "roof_matrix_fp6"},
    {"MFMAF8Flops", "roof_matrix_fp8"},
    {"MFMAF16Flops", "roof_matrix_fp16"},
    {"MFMABF16Flops", "roof_matrix_bf16"},
    {"MFMAF32Flops", "roof_matrix_fp32"},
    {"MFMAF64Flops", "roof_matrix_fp64"},
    {"MFMAI8Ops", "roof_matrix_i8"},
    {"MFMATF32Flops", "roof_matrix_tf32"},
});

// Gives the workload's device the ceilings in the folder's roofline.csv, of any age, if it has one.
// What is damaged, or was measured with the wrong instruction, is left out with a note.
void ReadRooflineCsv(const std::filesystem::path& folder, Workload& workload);

}  // namespace ridge
