#include "import/ncu/ncu_csv.hpp"

#include <algorithm>
#include <cmath>

#include "import/ncu/ncu_results.hpp"
#include "import/recording.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {
namespace {

double FirstKnown(double value, double fallback) { return std::isnan(value) ? fallback : value; }

// Printed in Kbytes, 32,768 reads 32.77, and those two bytes more could cost a block's occupancy.
double SharedBytes(double printed) {
  constexpr double kGranule = 128;
  constexpr double kRounding = 5;
  const double aligned = std::round(printed / kGranule) * kGranule;
  const bool was_rounded = printed > 1000 && std::fmod(std::round(printed), 10) == 0;
  return was_rounded && std::abs(aligned - printed) <= kRounding ? aligned : std::round(printed);
}

Launch LaunchOf(const NcuResult& result) {
  Launch launch = result.launch;
  LaunchShape& shape = launch.shape;
  shape.workgroup_size = FirstKnown(shape.workgroup_size, result.Metric("launch__block_size"));
  shape.grid_size =
      FirstKnown(shape.grid_size, result.Metric("launch__grid_size") * shape.workgroup_size);
  shape.vgprs = result.Metric("launch__registers_per_thread");
  shape.lds_bytes = SharedBytes(result.Metric("launch__shared_mem_per_block_static")) +
                    SharedBytes(result.Metric("launch__shared_mem_per_block_dynamic"));
  if (const double duration = result.Metric("gpu__time_duration.sum"); duration > 0)
    launch.duration_ns = duration;
  return launch;
}

Device DeviceOf(const NcuResult& result) {
  const auto attribute = [&](std::string_view name) {
    return result.Metric(Format("device__attribute_{}", name));
  };
  Device device{.id = result.launch.gpu_id,
                .maker = Maker::kNvidia,
                .api = GpuApi::kCuda,
                .model = WithoutBrand(result.device_name)};
  const double capability =
      FirstKnown(result.compute_capability * 10, attribute("compute_capability_major") * 10 +
                                                     attribute("compute_capability_minor"));
  if (capability > 0) {
    device.arch = Format("sm_{:.0f}", capability);
    device.Set("gpu_arch", device.arch);
  }
  if (!device.model.empty()) device.Set("product_name", result.device_name);

  const double memory_khz =
      FirstKnown(attribute("memory_clock_rate"), attribute("max_mem_frequency_khz"));
  for (const auto& [name, value] :
       {std::pair("cu_per_gpu",
                  FirstKnown(attribute("multiprocessor_count"), result.Metric("launch__sm_count"))),
        {"max_sclk", FirstKnown(attribute("max_gpu_frequency_khz"), attribute("clock_rate")) / 1e3},
        {"max_mclk", memory_khz / 1e3},
        {"gpu_l2", attribute("l2_cache_size") / 1024},
        // Two transfers in each cycle.
        {"hbm_bw", 2 * memory_khz * attribute("global_memory_bus_width") / 8 / 1e6}}) {
    if (value > 0) device.SetFact(name, value);
  }
  return device;
}

std::string CounterName(std::string_view metric) {
  return metric.starts_with("device__") || metric.starts_with("launch__") ? ""
                                                                          : std::string(metric);
}

}  // namespace

bool IsNcuCsv(const CsvHeader& header) {
  const auto is_metric = [](const std::string& name) {
    return name.find("__") != std::string::npos;
  };
  return header.Has("metricname") ||
         (header.Has("id") && std::ranges::any_of(header.Names(), is_metric));
}

Workload ReadNcuCsv(const std::filesystem::path& path, const ImportOptions& options) {
  CsvFile file(path, {.free_form = true});
  const NcuResults results(file);
  std::vector<Device> devices;
  for (const auto& [key, result] : results.All()) {
    if (std::ranges::count(devices, result.launch.gpu_id, &Device::id) == 0)
      devices.push_back(DeviceOf(result));
  }
  RunBuilder builder(path.filename(), WantedCounters(options, devices), CounterName);
  file.ReportFlaws(builder.Notes());
  for (const auto& [key, result] : results.All()) {
    const DispatchIndex launch = builder.Add(LaunchOf(result));
    // Sections repeat each other's metrics, so a second value is no flaw.
    for (const auto& [name, value] : result.metrics)
      builder.SetValue(launch, builder.Counter(name), value);
  }
  Workload workload = std::move(std::move(builder).Finish(RunBuilder::Runs::kOne)[0].workload);
  // ncu replays each launch for all its metrics: nothing is to be estimated from other launches.
  workload.class_count = 0;
  workload.name.clear();
  workload.devices = std::move(devices);
  const auto is_timed = [](const Dispatch& dispatch) { return dispatch.duration_ns > 0; };
  if (!workload.dispatches.empty() && std::ranges::none_of(workload.dispatches, is_timed)) {
    workload.notes.push_back(
        {"no_durations",
         "Durations and rates are unknown: add gpu__time_duration.sum to ncu's --metrics."});
  }
  return workload;
}

}  // namespace ridge
