#include "import/amd/roofline_csv.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "import/csv/csv_file.hpp"
#include "import/recording.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// A ceiling that some versions measured with a slower instruction than real kernels use. It gives
// itself away by its ratio to a sound one.
struct Understatement {
  std::string_view arch_prefix;
  std::string_view ceiling;
  std::string_view sound_ceiling;
  double lowest_ratio;
};

constexpr auto kUnderstatements = std::to_array<Understatement>({
    {"gfx9", "roof_vector_fp16", "roof_vector_fp32", 0.6},     // Rightly 1 or more.
    {"gfx90a", "roof_matrix_bf16", "roof_matrix_fp16", 0.75},  // Rightly 1; understated, 0.5.
    {"gfx950", "roof_matrix_fp16", "roof_matrix_fp32", 10},    // Rightly 16; understated, 8.
    {"gfx950", "roof_matrix_bf16", "roof_matrix_fp32", 10},
    {"gfx950", "roof_matrix_i8", "roof_matrix_fp32", 20},
});

// Only the central value is read, so the misspelt headings of the bounds do not matter.
size_t FindColumn(const CsvHeader& header, std::string_view heading) {
  const std::string key = ColumnKey(heading);
  if (!key.starts_with("mfma")) return header.Find({key});
  return header.Find({key, "wmma" + key.substr(4)});
}

Device ReadRow(const CsvHeader& header, const CsvRow& row) {
  Device measured;
  for (const auto& [heading, property] : kRooflineColumns) {
    const size_t column = FindColumn(header, heading);
    if (property.empty() || column == kNoColumn) continue;
    if (const double value = row.Number(column); value > 0) measured.SetFact(property, value);
  }
  return measured;
}

// Rows are numbered by HIP device. So are dispatches from 3.2, the first version to write a
// profiling_config.yaml; before that they have the kernel driver's node numbers, which count CPUs
// too, and the first GPU has to stand for the one that ran them.
int64_t DeviceThatRan(const fs::path& folder, const Workload& workload) {
  const bool is_known =
      !workload.dispatches.empty() && fs::exists(folder / "profiling_config.yaml");
  return is_known ? workload.dispatches.front().gpu_id : 0;
}

// The row of `device`, or else the first.
Device ReadMeasured(const fs::path& path, int64_t device, std::vector<Note>& notes) {
  CsvFile file(path, {.anchors = {"hbmbw", "l2bw", "fp32flops"}});
  const size_t device_column = file.Header().Find({"device"});
  Device chosen;
  file.ForEachRow([&](const CsvRow& row) {
    if (!chosen.properties.empty() && row.Integer(device_column) != device) return;
    Device measured = ReadRow(file.Header(), row);
    if (!measured.properties.empty()) chosen = std::move(measured);
  });
  file.ReportFlaws(notes);
  return chosen;
}

void Drop(Device& measured, std::string_view ceiling) {
  std::erase_if(measured.properties,
                [&](const Property& property) { return property.name == ceiling; });
}

void DropUnsound(std::string_view arch, Device& measured, std::vector<Note>& notes) {
  // CDNA has no vector BF16 arithmetic; versions before 3.5 timed conversions and FP32.
  if (arch.empty() || arch.starts_with("gfx9")) Drop(measured, "roof_vector_bf16");
  std::vector<std::string> headings;
  for (const Understatement& known : kUnderstatements) {
    const auto value = measured.Fact(known.ceiling);
    const auto sound = measured.Fact(known.sound_ceiling);
    if (!arch.starts_with(known.arch_prefix) || !value || !sound) continue;
    if (*value >= known.lowest_ratio * *sound) continue;
    Drop(measured, known.ceiling);
    headings.emplace_back(
        std::ranges::find(kRooflineColumns, known.ceiling, &RooflineColumn::property)->heading);
  }
  if (headings.empty()) return;
  notes.push_back({"understated_ceilings",
                   Format("Left out of roofline.csv: {}. The version that wrote it measured with "
                          "slower instructions than real kernels use.",
                          Join(headings, ", "))});
}

}  // namespace

void ReadRooflineCsv(const fs::path& folder, Workload& workload) {
  const fs::path path = TablePath(folder / kRooflineCsv);
  if (!fs::exists(path)) return;
  Device& device = workload.devices.front();
  try {
    Device measured = ReadMeasured(path, DeviceThatRan(folder, workload), workload.notes);
    DropUnsound(device.arch, measured, workload.notes);
    for (const auto& [name, value] : measured.properties) device.Set(name, value);
  } catch (const Error& error) {
    workload.notes.push_back(
        {"unreadable_ceilings", Format("The measured ceilings are left out: {}.", error.what())});
  }
}

}  // namespace ridge
