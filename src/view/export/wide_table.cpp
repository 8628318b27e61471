#include "view/export/wide_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/amd/counter_names.hpp"
#include "import/amd/rotated_wide.hpp"

namespace ridge {
namespace {

constexpr auto kShapeColumns = std::to_array<WideTableWriter::ShapeColumn>({
    {"Grid_Size", &LaunchShape::grid_size},
    {"Workgroup_Size", &LaunchShape::workgroup_size},
    {"LDS_Per_Workgroup", &LaunchShape::lds_bytes},
    {"Scratch_Per_Workitem", &LaunchShape::scratch_bytes},
    {"Arch_VGPR", &LaunchShape::vgprs},
    {"Accum_VGPR", &LaunchShape::agprs},
    {"SGPR", &LaunchShape::sgprs},
});

// Version 3.3 asks for TCC_EA_* on gfx90a and for TCC_EA0_* elsewhere.
std::string RecordedName(std::string_view canonical, std::string_view arch) {
  std::string name(canonical);
  return arch == "gfx90a" && name.starts_with("TCC_EA0_") ? name.erase(6, 1) : name;
}

// The sum as text, since a double could not hold it.
std::string Later(int64_t start_ns, double duration_ns) {
  const std::string duration = Format("{:.9f}", duration_ns);
  const size_t point = duration.find('.');
  const uint64_t end_ns =
      static_cast<uint64_t>(start_ns) + ParseInteger(duration.substr(0, point)).value_or(0);
  const std::string fraction = duration.substr(point, duration.find_last_not_of('0') + 1 - point);
  return Format("{}{}", end_ns, fraction == "." ? "" : fraction);
}

}  // namespace

WideTableWriter::WideTableWriter(const Workload& workload, const Device& device)
    : workload_(workload), arch_(device.arch) {
  for (const ShapeColumn& column : kShapeColumns) {
    const auto is_known = [&](const LaunchShape& shape) { return !std::isnan(shape.*column.size); };
    if (std::ranges::any_of(workload.shapes, is_known)) shape_columns_.push_back(column);
  }
  marks_estimates_ = workload.class_count > 0 ||
                     std::ranges::any_of(workload.dispatches, &Dispatch::duration_from_class);
  std::set<int64_t> ids;
  for (const Dispatch& dispatch : workload.dispatches) keeps_ids_ &= ids.insert(dispatch.id).second;
}

bool WideTableWriter::Write(const MeasuredValues& values, std::string_view accumulated,
                            const std::filesystem::path& path) const {
  CsvWriter csv(path);
  WriteLaunchHeadings(csv);
  std::vector<size_t> counters;
  for (size_t i = 0; i < values.CounterCount(); ++i) {
    const std::string_view name = values.Name(i);
    if (name.ends_with("_ACCUM") && name != accumulated) continue;
    counters.push_back(i);
    csv.Text(name == accumulated ? std::string(kAccumulator) : RecordedName(name, arch_));
  }
  csv.EndRow();
  bool has_whole_row = false;
  for (DispatchIndex row = 0; row < workload_.dispatches.size(); ++row) {
    bool is_whole = WriteLaunch(row, csv);
    for (const size_t counter : counters) {
      const double value = values.At(row, counter);
      is_whole &= !std::isnan(value);
      csv.Number(value);
    }
    csv.EndRow();
    has_whole_row |= is_whole;
  }
  csv.Close();
  return has_whole_row;
}

void WideTableWriter::WriteLaunchHeadings(CsvWriter& csv) const {
  for (const char* heading : {"Dispatch_ID", "Kernel_Name", "GPU_ID"}) csv.Text(heading);
  for (const ShapeColumn& column : shape_columns_) csv.Text(column.heading);
  for (const char* heading : {"Start_Timestamp", "End_Timestamp"}) csv.Text(heading);
  if (workload_.class_count > 0) csv.Text(kLaunchClassColumn);
  if (marks_estimates_) csv.Text(kEstimatedDurationColumn);
}

// Returns whether it has timestamps. The end is set so that they differ by the duration.
bool WideTableWriter::WriteLaunch(DispatchIndex row, CsvWriter& csv) const {
  const Dispatch& dispatch = workload_.dispatches[row];
  csv.Integer(keeps_ids_ ? dispatch.id : row);
  csv.Text(workload_.kernels[dispatch.kernel].name);
  csv.Integer(dispatch.gpu_id);
  for (const ShapeColumn& column : shape_columns_)
    csv.Number(workload_.shapes[dispatch.shape].*column.size);
  const bool is_timed = dispatch.duration_ns > 0;
  csv.Text(is_timed ? std::to_string(dispatch.start_ns) : "");
  csv.Text(is_timed ? Later(dispatch.start_ns, dispatch.duration_ns) : "");
  if (workload_.class_count > 0) csv.Integer(dispatch.launch_class);
  if (marks_estimates_) csv.Number(dispatch.duration_from_class ? dispatch.duration_ns : kUnknown);
  return is_timed;
}

}  // namespace ridge
