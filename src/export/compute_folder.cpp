#include "export/compute_folder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/csv_writer.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "export/measured_values.hpp"
#include "export/roofline_table.hpp"
#include "import/amd/counter_names.hpp"
#include "import/amd/rotated_wide.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kConfigName = "profiling_config.yaml";
constexpr std::string_view kSignature = "# Written by ridge export.\n";

// Version 3.3 fails on any other column.
constexpr auto kSysinfoColumns = std::to_array<std::string_view>({"workload_name",
                                                                  "command",
                                                                  "ip_blocks",
                                                                  "timestamp",
                                                                  "version",
                                                                  "hostname",
                                                                  "cpu_model",
                                                                  "sbios",
                                                                  "linux_distro",
                                                                  "linux_kernel_version",
                                                                  "amd_gpu_kernel_version",
                                                                  "cpu_memory",
                                                                  "gpu_memory",
                                                                  "rocm_version",
                                                                  "vbios",
                                                                  "compute_partition",
                                                                  "memory_partition",
                                                                  "gpu_series",
                                                                  "gpu_model",
                                                                  "gpu_arch",
                                                                  "gpu_chip_id",
                                                                  "gpu_l1",
                                                                  "gpu_l2",
                                                                  "cu_per_gpu",
                                                                  "simd_per_cu",
                                                                  "se_per_gpu",
                                                                  "wave_size",
                                                                  "workgroup_max_size",
                                                                  "max_waves_per_cu",
                                                                  "max_sclk",
                                                                  "max_mclk",
                                                                  "cur_sclk",
                                                                  "cur_mclk",
                                                                  "total_l2_chan",
                                                                  "lds_banks_per_cu",
                                                                  "sqc_per_gpu",
                                                                  "pipes_per_gpu",
                                                                  "num_xcd",
                                                                  "num_hbm_channels"});

struct ShapeColumn {
  std::string_view heading;
  double LaunchShape::*size;
};

constexpr auto kShapeColumns = std::to_array<ShapeColumn>({
    {"Grid_Size", &LaunchShape::grid_size},
    {"Workgroup_Size", &LaunchShape::workgroup_size},
    {"LDS_Per_Workgroup", &LaunchShape::lds_bytes},
    {"Scratch_Per_Workitem", &LaunchShape::scratch_bytes},
    {"Arch_VGPR", &LaunchShape::vgprs},
    {"Accum_VGPR", &LaunchShape::agprs},
    {"SGPR", &LaunchShape::sgprs},
});

void WriteSysinfo(const Workload& workload, Device device, bool with_private, bool with_roofline,
                  const fs::path& path) {
  std::erase_if(device.properties, [&](const Property& property) {
    return !with_private && IsPrivateProperty(property.name);
  });
  device.Set("workload_name", workload.name);
  device.Set("version", "3");
  device.Set("gpu_model", device.model);
  device.Set("gpu_arch", device.arch);
  // The list must not be empty, nor name the roofline without its file.
  device.Set("ip_blocks",
             Format("SQ|LDS|SQC|TA|TD|TCP|TCC|SPI|CPC|CPF{}", with_roofline ? "|roofline" : ""));
  std::vector<std::string_view> names(kSysinfoColumns.begin(), kSysinfoColumns.end());
  for (const Property& property : device.properties) {
    if (device.vendor != Vendor::kAmd && std::ranges::count(names, property.name) == 0)
      names.emplace_back(property.name);
  }
  CsvWriter csv(path);
  for (const std::string_view name : names) csv.Text(name);
  csv.EndRow();
  for (const std::string_view name : names) csv.Text(device.Find(name) ? *device.Find(name) : "");
  csv.EndRow();
  csv.Close();
}

void WriteConfig(const Workload& workload, const fs::path& path) {
  const auto is_plain = [](const std::string& token) {
    return std::ranges::all_of(
        token, [](unsigned char c) { return std::isalnum(c) || c == '.' || c == '_'; });
  };
  const bool is_limited =
      !workload.profiled_blocks.empty() && std::ranges::all_of(workload.profiled_blocks, is_plain);
  WriteFile(path, Format("{}filter_blocks: [{}]\nformat_rocprof_output: "
                         "csv\niteration_multiplexing: {}\njoin_type: grid\n",
                         kSignature,
                         is_limited ? Format("'{}'", Join(workload.profiled_blocks, "', '")) : "",
                         workload.class_count > 0 ? "kernel_launch_params" : "null"));
}

// The tables of one folder have the same rows in the same order: it pairs them by position.
class TableWriter {
 public:
  TableWriter(const Workload& workload, const Device& device)
      : workload_(workload), has_one_fabric_port_(device.arch == "gfx90a") {
    for (const ShapeColumn& column : kShapeColumns) {
      const auto is_known = [&](const LaunchShape& shape) {
        return !std::isnan(shape.*column.size);
      };
      if (std::ranges::any_of(workload.shapes, is_known)) shape_columns_.push_back(column);
    }
    std::set<int64_t> ids;
    for (const Dispatch& dispatch : workload.dispatches)
      keeps_ids_ &= ids.insert(dispatch.id).second;
  }

  // `accumulated` is the one level sum that the table holds, if any. Returns whether some row has
  // every value.
  bool Write(const MeasuredValues& values, std::string_view accumulated,
             const fs::path& path) const {
    CsvWriter csv(path);
    WriteLaunchHeadings(csv);
    std::vector<size_t> counters;
    for (size_t i = 0; i < values.CounterCount(); ++i) {
      const std::string_view name = values.Name(i);
      if (name.ends_with("_ACCUM") && name != accumulated) continue;
      counters.push_back(i);
      csv.Text(name == accumulated ? std::string(kAccumulator) : RecordedName(name));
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

  [[nodiscard]] bool KeepsIds() const { return keeps_ids_; }

 private:
  [[nodiscard]] std::string RecordedName(std::string_view canonical) const {
    std::string name(canonical);
    return has_one_fabric_port_ && name.starts_with("TCC_EA0_") ? name.erase(6, 1) : name;
  }

  void WriteLaunchHeadings(CsvWriter& csv) const {
    for (const char* heading : {"Dispatch_ID", "Kernel_Name", "GPU_ID"}) csv.Text(heading);
    for (const ShapeColumn& column : shape_columns_) csv.Text(column.heading);
    for (const char* heading : {"Start_Timestamp", "End_Timestamp"}) csv.Text(heading);
    if (workload_.class_count == 0) return;
    csv.Text(kLaunchClassColumn);
    csv.Text(kEstimatedDurationColumn);
  }

  // Returns whether it has timestamps. The end is set so that they differ by the duration.
  bool WriteLaunch(DispatchIndex row, CsvWriter& csv) const {
    const Dispatch& dispatch = workload_.dispatches[row];
    csv.Integer(keeps_ids_ ? dispatch.id : row);
    csv.Text(workload_.kernels[dispatch.kernel].name);
    csv.Integer(dispatch.gpu_id);
    for (const ShapeColumn& column : shape_columns_)
      csv.Number(workload_.shapes[dispatch.shape].*column.size);
    const bool is_timed = dispatch.duration_ns > 0 && !dispatch.duration_from_class;
    csv.Text(is_timed ? std::to_string(dispatch.start_ns) : "");
    csv.Text(is_timed ? Later(dispatch.start_ns, dispatch.duration_ns) : "");
    if (workload_.class_count > 0) {
      csv.Integer(dispatch.launch_class);
      csv.Number(dispatch.duration_from_class ? dispatch.duration_ns : kUnknown);
    }
    return is_timed;
  }

  static std::string Later(int64_t start_ns, double duration_ns) {
    const std::string duration = Format("{:.9f}", duration_ns);
    const size_t point = duration.find('.');
    const uint64_t end_ns =
        static_cast<uint64_t>(start_ns) + ParseInteger(duration.substr(0, point)).value_or(0);
    const std::string fraction = duration.substr(point, duration.find_last_not_of('0') + 1 - point);
    return Format("{}{}", end_ns, fraction == "." ? "" : fraction);
  }

  const Workload& workload_;
  bool has_one_fabric_port_;
  bool keeps_ids_ = true;
  std::vector<ShapeColumn> shape_columns_;
};

void WriteLevelFiles(const Workload& workload, const TableWriter& writer, const fs::path& folder) {
  for (const std::string_view level : kLevelCounters) {
    const std::string sum = Format("{}_ACCUM", level);
    const MeasuredValues values(workload,
                                [&](const Pass& pass) { return pass.Find(sum) != nullptr; });
    if (values.CounterCount() == 0) continue;
    writer.Write(values, sum, folder / Format("{}.csv", level));
    fs::create_directory(folder / "perfmon");
    WriteFile(folder / "perfmon" / Format("{}.txt", level),
              Format("pmc: {} {}\n", level, kAccumulator));
  }
}

}  // namespace

bool IsComputeExport(const fs::path& folder) {
  return fs::exists(folder / kConfigName) &&
         ReadSmallFile(folder / kConfigName).starts_with(kSignature);
}

std::vector<Note> WriteComputeFolder(const Workload& workload, bool with_private,
                                     const fs::path& folder) {
  const Device& device = workload.DeviceOf(workload.dispatches.front().gpu_id);
  fs::create_directories(folder);
  const bool with_roofline = WriteRooflineCsv(device, folder);
  WriteSysinfo(workload, device, with_private, with_roofline, folder / "sysinfo.csv");
  WriteConfig(workload, folder / kConfigName);
  const TableWriter writer(workload, device);
  const bool has_whole_row =
      writer.Write({workload, [](const Pass&) { return true; }}, {}, folder / "pmc_perf.csv");
  WriteLevelFiles(workload, writer, folder);

  std::vector<Note> notes;
  if (!writer.KeepsIds()) {
    notes.push_back(
        {"renumbered",
         "The format has no ranks or processes, so dispatches are numbered through from 0."});
  }
  if (device.vendor != Vendor::kAmd) {
    notes.push_back(
        {"not_for_peer", "Ridge reads this folder, but rocprof-compute knows only AMD GPUs."});
  } else if (!has_whole_row) {
    notes.push_back({"not_for_peer",
                     "Only measured values are written, and no dispatch has them all. Ridge reads "
                     "this folder, but rocprof-compute 3.3 refuses such gaps."});
  }
  return notes;
}

}  // namespace ridge
