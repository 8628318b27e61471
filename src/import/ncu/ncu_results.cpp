#include "import/ncu/ncu_results.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "import/ncu/ncu_metrics.hpp"
#include "import/recording.hpp"
#include "store/build/limits.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {
namespace {

double FirstKnown(double value, double fallback) { return std::isnan(value) ? fallback : value; }

// Printed in Kbytes, 32,768 reads 32.77, and those two bytes more could cost a block's occupancy.
double SharedBytes(double printed) {
  constexpr double kGranule = 128;
  constexpr double kRounding = 5;
  const double aligned = std::round(printed / kGranule) * kGranule;
  return std::abs(aligned - printed) <= kRounding ? aligned : std::round(printed);
}

Launch LaunchOf(const NcuResult& result) {
  Launch launch = result.launch;
  if (const double duration = result.Metric("gpu__time_duration.sum"); duration > 0)
    launch.duration_ns = duration;
  LaunchShape& shape = launch.shape;
  if (!result.is_kernel) {
    shape = {};
    return launch;
  }
  shape.workgroup_size = FirstKnown(shape.workgroup_size, result.Metric("launch__block_size"));
  // Where reports of 2020 and before give the grid along each axis, that is in threads.
  shape.grid_size =
      FirstKnown(result.Metric("launch__grid_size") * shape.workgroup_size, shape.grid_size);
  shape.vgprs = FirstKnown(shape.vgprs, result.Metric("launch__registers_per_thread"));
  shape.lds_bytes =
      FirstKnown(shape.lds_bytes, result.Metric("launch__shared_mem_per_block_static") +
                                      result.Metric("launch__shared_mem_per_block_dynamic"));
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
  const double warp_slots =
      std::round(100 * result.Metric("sm__maximum_warps_avg_per_active_cycle") /
                 result.Metric("sm__maximum_warps_per_active_cycle_pct"));
  for (const auto& [name, value] :
       {std::pair("cu_per_gpu",
                  FirstKnown(attribute("multiprocessor_count"), result.Metric("launch__sm_count"))),
        {"max_sclk", FirstKnown(attribute("max_gpu_frequency_khz"), attribute("clock_rate")) / 1e3},
        {"max_mclk", memory_khz / 1e3},
        {"gpu_l2", attribute("l2_cache_size") / 1024},
        // Occupancy needs these, and older versions do not print the architecture.
        {"wave_size", std::isnan(warp_slots) ? kUnknown : 32},
        {"max_waves_per_cu", warp_slots},
        {"max_workgroups_per_cu", result.Metric("launch__occupancy_limit_blocks")},
        // Two transfers in each cycle.
        {"hbm_bw", 2 * memory_khz * attribute("global_memory_bus_width") / 8 / 1e6}}) {
    if (value > 0 && std::isfinite(value)) device.SetFact(name, value);
  }
  return device;
}

// The rest has gone into devices and shapes. Occupancy falls back on ncu's own working.
bool IsCounter(std::string_view metric, bool of_kernel) {
  if (!metric.starts_with("launch__")) return !metric.starts_with("device__");
  return of_kernel && (metric.starts_with("launch__occupancy_limit_") ||
                       metric == "launch__waves_per_multiprocessor");
}

// ncu's sections often collect another roll-up of a counter than the one that the catalog names.
enum class Factor : uint8_t { kOne, kSeconds, kCycles, kActiveShare };

struct RollUp {
  bool is_only_for_sms;  // The factor is that of the SMs' clock.
  std::string_view collected;
  std::string_view equivalent;
  Factor factor;
};

constexpr auto kRollUps = std::to_array<RollUp>({
    {false, ".sum.pct_of_peak_sustained_elapsed", ".avg.pct_of_peak_sustained_elapsed",
     Factor::kOne},
    {false, ".sum.pct_of_peak_sustained_active", ".avg.pct_of_peak_sustained_active", Factor::kOne},
    {false, ".sum.per_second", ".sum", Factor::kSeconds},
    {true, ".sum.per_cycle_elapsed", ".sum", Factor::kCycles},
    {true, ".avg.pct_of_peak_sustained_active", ".avg.pct_of_peak_sustained_elapsed",
     Factor::kActiveShare},
});

// Gives launches their results' values, and then the equivalents of these that they lack.
class CounterFiller {
 public:
  explicit CounterFiller(RunBuilder& builder) : builder_(builder) {}

  void Fill(DispatchIndex launch, const NcuResult& result) {
    const double seconds = result.Metric("gpu__time_duration.sum") / 1e9;
    const double cycles = FirstKnown(seconds * result.Metric("smsp__cycles_elapsed.avg.per_second"),
                                     result.Metric("gpc__cycles_elapsed.max"));
    // The two are from different passes, so either may be the greater.
    const double active_share = std::min(result.Metric("sm__cycles_active.avg") / cycles, 1.0);
    const std::array factors{1.0, seconds, cycles, active_share};

    // Sections repeat each other's metrics, so a second value is no flaw.
    for (const auto& [name, value] : result.metrics) {
      if (!std::isnan(value) && IsCounter(name, result.is_kernel))
        builder_.SetValue(launch, builder_.Counter(name), value);
    }
    for (const auto& [name, value] : result.metrics) {
      for (const auto& [counter, factor] : EquivalentsOf(name)) {
        if (const double other = value * factors[static_cast<size_t>(factor)]; std::isfinite(other))
          builder_.SetValue(launch, counter, other);
      }
    }
    for (const auto& [name, value] : result.metrics) {
      if (std::isnan(value) && IsCounter(name, result.is_kernel))
        builder_.SetValue(launch, builder_.Counter(name), value);
    }
  }

 private:
  using Equivalents = std::vector<std::pair<CounterIndex, Factor>>;

  const Equivalents& EquivalentsOf(std::string_view name) {
    const auto [entry, is_new] = equivalents_.try_emplace(name);
    if (!is_new) return entry->second;
    const bool is_of_sm = name.starts_with("sm") || name.starts_with("l1tex__");
    for (const RollUp& roll_up : kRollUps) {
      if (!name.ends_with(roll_up.collected) || (roll_up.is_only_for_sms && !is_of_sm)) continue;
      const std::string_view base = name.substr(0, name.size() - roll_up.collected.size());
      entry->second.emplace_back(builder_.Counter(Format("{}{}", base, roll_up.equivalent)),
                                 roll_up.factor);
    }
    return entry->second;
  }

  RunBuilder& builder_;
  std::unordered_map<std::string_view, Equivalents> equivalents_;
};

// `results` has an entry for each dispatch.
void PlaceInRanges(const std::vector<const NcuResult*>& results, Workload& workload) {
  std::map<std::vector<std::string>, uint32_t> stacks{{{}, 0}};
  for (size_t i = 0; i < results.size(); ++i) {
    if (i > 0 && results[i] == results[i - 1]) {
      workload.dispatches[i].ranges = workload.dispatches[i - 1].ranges;
      continue;
    }
    std::vector<std::string> ranges = results[i]->ranges;
    ranges.resize(std::min(ranges.size(), limits::kNesting));
    const auto [stack, is_new] = stacks.try_emplace(ranges, workload.range_stacks.size());
    if (is_new) workload.range_stacks.push_back(std::move(ranges));
    workload.dispatches[i].ranges = stack->second;
  }
}

void AddNotes(const std::vector<const NcuResult*>& results, Workload& workload) {
  const auto is_timed = [](const Dispatch& dispatch) { return dispatch.duration_ns > 0; };
  if (!results.empty() && std::ranges::none_of(workload.dispatches, is_timed)) {
    const bool was_asked_for = std::ranges::any_of(results[0]->metrics, [](const auto& metric) {
      return metric.first == "gpu__time_duration.sum";
    });
    std::string_view cause = "add gpu__time_duration.sum to ncu's --metrics";
    if (was_asked_for) {
      cause = workload.notes.empty() ? "ncu could not measure them, as when a launch fails"
                                     : "the file has none that can be read";
    }
    workload.notes.push_back(
        {"no_durations", Format("Durations and rates are unknown: {}.", cause)});
  }
  if (std::ranges::any_of(results, [](const NcuResult* one) { return one->invocations > 1; })) {
    workload.notes.push_back(
        {"ncu_summary",
         "This is a summary of ncu's, so each launch has the mean of its group: counts and totals "
         "hold, while order, medians and extremes do not. Leave out --print-summary for those."});
  }
  if (const size_t count = std::ranges::count(results, false, &NcuResult::is_kernel); count > 0) {
    workload.notes.push_back(
        {"ncu_whole_ranges", Format("ncu measured ranges or graphs as a whole. Each counts as one "
                                    "launch without a shape ({} in all).",
                                    count)});
  }
}

}  // namespace

double NcuResult::Metric(std::string_view name) const {
  const auto found = std::ranges::find_if(metrics, [&](const auto& metric) {
    return metric.first == name && !std::isnan(metric.second);
  });
  return found == metrics.end() ? kUnknown : found->second;
}

void NcuResults::CheckSize(double launches, double values) const {
  if (launches > kMostNcuLaunches || values > kMostNcuValues) {
    throw Error(
        "{} has more than the limit of {} launches or {} values; keep fewer with ncu's "
        "--launch-count or --kernel-name",
        source_, kMostNcuLaunches, kMostNcuValues);
  }
}

NcuResult& NcuResults::Add(const Launch& launch) {
  const auto [entry, is_new] = results_.try_emplace({launch.process_id, launch.id});
  if (is_new) entry->second.launch = launch;
  CheckSize(static_cast<double>(results_.size()), 0);
  return entry->second;
}

double NcuResults::ScaleOf(std::string_view metric, std::string_view unit) {
  constexpr size_t kWidth = 80;
  const bool is_no_time =
      metric == "gpu__time_duration.sum" && !unit.empty() && !IsNcuTimeUnit(unit);
  const double scale = is_no_time ? kUnknown : NcuUnitScale(unit);
  if (std::isnan(scale) && !metric.empty() && unknown_unit_.empty())
    unknown_unit_ =
        Printable(Format("'{}' of {}", ElideEnd(unit, kWidth), ElideEnd(metric, kWidth)));
  return scale;
}

void NcuResults::AddMetric(NcuResult& result, std::string_view name, double value, double scale) {
  if (name.empty()) return;
  CheckSize(0, static_cast<double>(++values_));
  auto known = names_.find(name);
  if (known == names_.end()) known = names_.emplace(name).first;
  value *= scale;
  if (scale > 1 && name.starts_with("launch__shared_mem_")) value = SharedBytes(value);
  result.metrics.emplace_back(*known, value >= 0 && std::isfinite(value) ? value : kUnknown);
}

void NcuResults::AddMetricsInAdvice(NcuResult& result, std::string_view advice) {
  for (const auto& [name, value] : NcuMetricsInAdvice(advice).values)
    AddMetric(result, name, value);
}

Workload NcuResults::ToWorkload(const std::string& name, const ImportOptions& options,
                                std::vector<Note> notes) const {
  std::vector<Device> devices;
  std::set<int32_t> gpus;
  double launches = 0;
  double values = 0;
  for (const auto& [key, result] : results_) {
    if (gpus.insert(result.launch.gpu_id).second) devices.push_back(DeviceOf(result));
    launches += static_cast<double>(result.invocations);
    values += static_cast<double>(result.invocations) * static_cast<double>(result.metrics.size());
  }
  CheckSize(launches, values);

  RunBuilder builder(name, WantedCounters(options, devices),
                     [](std::string_view metric) { return std::string(metric); });
  if (!unknown_unit_.empty()) {
    notes.push_back({"unknown_unit",
                     Format("{}: values in a unit that Ridge does not know are left out, first {}.",
                            name, unknown_unit_)});
  }
  builder.Notes() = std::move(notes);
  CounterFiller filler(builder);
  const bool is_summary = launches > static_cast<double>(results_.size());
  std::vector<const NcuResult*> sources;  // By process and id, as the dispatches will be.
  for (const auto& [key, result] : results_) {
    Launch launch = LaunchOf(result);
    for (int64_t i = 0; i < result.invocations; ++i) {
      if (is_summary) launch.id = static_cast<int64_t>(sources.size());
      const DispatchIndex index = builder.Add(launch);
      filler.Fill(index, result);
      // Every page has this, if only in a heading, and findings know an ncu file by it.
      if (const double blocks = launch.shape.grid_size / launch.shape.workgroup_size; blocks > 0)
        builder.SetValue(index, builder.Counter("launch__grid_size"), blocks);
      sources.push_back(&result);
    }
  }
  Workload workload = std::move(std::move(builder).Finish(RunBuilder::Runs::kOne)[0].workload);
  // ncu replays each launch for all its metrics: nothing is to be estimated from other launches.
  workload.class_count = 0;
  workload.name.clear();
  workload.devices = std::move(devices);
  PlaceInRanges(sources, workload);
  AddNotes(sources, workload);
  return workload;
}

}  // namespace ridge
