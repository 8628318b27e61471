#include "view/export/compute_folder.hpp"

#include <algorithm>

#include "analysis/kernels/metric_columns.hpp"
#include "base/csv_writer.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "import/amd/counter_names.hpp"
#include "import/amd/roofline_csv.hpp"
#include "import/amd/rotated_wide.hpp"
#include "view/export/measured_values.hpp"
#include "view/export/roofline_table.hpp"
#include "view/export/wide_table.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kConfigName = "profiling_config.yaml";
constexpr std::string_view kSignature = "# Written by ridge export.\n";

// Version 3.3 fails on any other column.
constexpr std::string_view kSysinfoColumns =
    "workload_name command ip_blocks timestamp version hostname cpu_model sbios linux_distro "
    "linux_kernel_version amd_gpu_kernel_version cpu_memory gpu_memory rocm_version vbios "
    "compute_partition memory_partition gpu_series gpu_model gpu_arch gpu_chip_id gpu_l1 gpu_l2 "
    "cu_per_gpu simd_per_cu se_per_gpu wave_size workgroup_max_size max_waves_per_cu max_sclk "
    "max_mclk cur_sclk cur_mclk total_l2_chan lds_banks_per_cu sqc_per_gpu pipes_per_gpu num_xcd "
    "num_hbm_channels";

void WriteSysinfo(const Workload& workload, Device device, bool with_roofline,
                  const fs::path& path) {
  device.Set("workload_name", workload.name);
  device.Set("version", "3");
  device.Set("gpu_model", device.model);
  device.Set("gpu_arch", device.arch);
  // The list must not be empty, nor name the roofline without its file.
  device.Set("ip_blocks",
             Format("SQ|LDS|SQC|TA|TD|TCP|TCC|SPI|CPC|CPF{}", with_roofline ? "|roofline" : ""));
  std::vector<std::string_view> names = Split(kSysinfoColumns, ' ');
  for (const Property& property : device.properties) {
    if (device.Vendor() != Name(Maker::kAmd) && std::ranges::count(names, property.name) == 0)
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
  // Version 3.3 knows blocks by their ids only.
  const auto is_id = [](const std::string& token) {
    return token.find_first_not_of("0123456789.") == std::string::npos;
  };
  const bool is_limited =
      !workload.profiled_blocks.empty() && std::ranges::all_of(workload.profiled_blocks, is_id);
  WriteFile(path, Format("{}filter_blocks: [{}]\n"
                         "format_rocprof_output: csv\n"
                         "iteration_multiplexing: {}\n"
                         "join_type: grid\n",
                         kSignature,
                         is_limited ? Format("'{}'", Join(workload.profiled_blocks, "', '")) : "",
                         workload.class_count > 0 ? "kernel_launch_params" : "null"));
}

void WriteLevelFiles(const Workload& workload, const WideTableWriter& writer,
                     const fs::path& folder) {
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
  // rocprof-compute adds tables of its own when it analyses the folder.
  const auto is_part = [](const fs::path& entry) {
    const std::string name = entry.filename();
    return name == kConfigName || name == "sysinfo.csv" || name == kRooflineCsv ||
           name == "perfmon" || (name.starts_with("pmc_") && name.ends_with(".csv")) ||
           std::ranges::count(kLevelCounters, entry.stem().native()) > 0;
  };
  return fs::exists(folder / kConfigName) &&
         ReadSmallFile(folder / kConfigName).starts_with(kSignature) &&
         std::ranges::all_of(fs::directory_iterator(folder), is_part);
}

std::vector<Note> WriteComputeFolder(const Workload& workload, const fs::path& folder) {
  if (DispatchesByKindOfGpu(workload).size() > 1) {
    throw Error("the format describes one kind of GPU, and {} ran on several; choose with --gpu-id",
                workload.name);
  }
  const Device& device = workload.DeviceOf(workload.dispatches.front().gpu_id);
  fs::create_directories(folder);
  const bool with_roofline = WriteRooflineCsv(device, folder / kRooflineCsv);
  WriteSysinfo(workload, device, with_roofline, folder / "sysinfo.csv");
  WriteConfig(workload, folder / kConfigName);
  const WideTableWriter writer(workload, device);
  const bool has_whole_row =
      writer.Write({workload, [](const Pass&) { return true; }}, {}, folder / "pmc_perf.csv");
  WriteLevelFiles(workload, writer, folder);

  std::vector<Note> notes;
  if (!writer.KeepsIds()) {
    notes.push_back(
        {"renumbered",
         "The format has no ranks or processes, so dispatches are numbered through from 0."});
  }
  if (const size_t estimates =
          std::ranges::count(workload.dispatches, true, &Dispatch::duration_from_class)) {
    notes.push_back(
        {"estimated_times",
         Format("The length of {} of {} is an estimate from like launches. The column {} marks "
                "them, but rocprof-compute will show them as measured.",
                estimates, Count(workload.dispatches.size(), "dispatch"),
                kEstimatedDurationColumn)});
  }
  if (device.Vendor() != Name(Maker::kAmd)) {
    notes.push_back(
        {"not_for_peer", "Ridge reads this folder, but rocprof-compute knows only AMD GPUs."});
  } else if (!has_whole_row) {
    notes.push_back(
        {"not_for_peer",
         "Only measured counters are written, and no dispatch has them all. Ridge reads "
         "this folder, but rocprof-compute 3.3 refuses such gaps."});
  }
  return notes;
}

}  // namespace ridge
