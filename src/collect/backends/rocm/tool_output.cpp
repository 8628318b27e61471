#include "collect/backends/rocm/tool_output.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>
#include <span>
#include <utility>

#include "base/format.hpp"
#include "base/job_rank.hpp"
#include "base/text.hpp"
#include "collect/backends/rocm/tool_code.hpp"
#include "import/rocprofv3/process_readers.hpp"
#include "record/amd_counter.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "select/collectives.hpp"
#include "select/kernel_pattern.hpp"
#include "select/launch_spec.hpp"
#include "store/native/record_conversion.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

constexpr size_t kLaunchesPerChunk = 1024;

// The SDK's timestamps count from the machine's start.
int64_t BootTimeNs() {
  const auto now_ns = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  return now_ns(CLOCK_REALTIME) - now_ns(CLOCK_BOOTTIME);
}

// The importer keeps only the products of the three dimensions.
record::Shape ToRecord(const LaunchShape& shape) {
  const auto whole = [](double value) { return value > 0 ? static_cast<uint32_t>(value) : 0; };
  return {.grid_x = whole(std::ceil(shape.grid_size / std::max(shape.workgroup_size, 1.0))),
          .grid_y = 1,
          .grid_z = 1,
          .block_x = whole(shape.workgroup_size),
          .block_y = 1,
          .block_z = 1,
          .shared_bytes = whole(shape.lds_bytes),
          .local_bytes = whole(shape.scratch_bytes),
          .registers = whole(shape.vgprs),
          .scalar_registers = whole(shape.sgprs),
          .accumulation_registers = whole(shape.agprs),
          .work_items = shape.grid_size > 0 ? static_cast<uint64_t>(shape.grid_size) : 0};
}

// The records of one process. Its launches stay in the order of the workload's dispatches until
// they are selected.
class Conversion {
 public:
  Conversion(const Workload& workload, const record::Settings& settings, int32_t pid)
      : workload_(workload), settings_(settings) {
    for (const Kernel& kernel : workload.kernels) log_.kernels.push_back({kernel.name});
    for (const LaunchShape& shape : workload.shapes) log_.shapes.push_back(ToRecord(shape));
    for (size_t i = 1; i < workload.range_stacks.size(); ++i)
      log_.range_stacks.push_back({workload.range_stacks[i]});
    for (const Note& note : workload.notes) log_.notes.push_back({note.code, note.message});
    AddLaunches(pid);
    for (const SampleSite& site : workload.sample_sites)
      log_.sample_sites.push_back(native::ToRecord(site));
    for (const auto& [dispatch, site, count] : workload.pc_samples)
      log_.launches[dispatch].samples.push_back({site, count});
  }

  void AddReadings(const ToolCounters& asked) {
    for (uint32_t number = 0; number < asked.passes.size(); ++number) {
      const size_t size = settings_.plan.passes[number].counters.size();
      for (const Pass& pass : workload_.passes) AddReadings(pass, number, size);
      if (!asked.passes[number].empty()) continue;
      // Running again would not help where the SDK lacks a whole pass.
      for (record::Launch& launch : log_.launches)
        launch.readings.push_back({number, std::vector(size, kUnknown)});
    }
    // A run that fills gaps would name again what the first run has.
    if (asked.unknown.empty() || !settings_.targets.empty()) return;
    log_.notes.push_back({"unknown_counters", Format("The installed ROCm lacks {}: {}.",
                                                     Count(asked.unknown.size(), "counter"),
                                                     Join(asked.unknown, ", "))});
  }

  // The tool's own filters are only ever given a part of the selection.
  void Select() {
    const KernelFilter included(settings_.kernels, settings_.excluded_kernels);
    const KernelFilter countable({}, WithKnownCollectives(settings_.collectives));
    std::vector<bool> is_included, is_countable;
    for (const Kernel& kernel : workload_.kernels) {
      is_included.push_back(included.Takes(kernel.name));
      is_countable.push_back(countable.Takes(kernel.name));
    }
    std::ranges::sort(log_.launches, {}, &record::Launch::sequence);
    std::vector<uint64_t> launches_of(workload_.kernels.size());
    for (record::Launch& launch : log_.launches) {
      launch.number = ++launches_of[launch.kernel];
      launch.uncountable = !is_countable[launch.kernel];
    }
    const LaunchSpec numbers(settings_.launches);
    std::erase_if(log_.launches, [&](const record::Launch& launch) {
      return !is_included[launch.kernel] || !numbers.Contains(launch.number) ||
             !IsWhereWanted(launch);
    });
    for (const record::Device& device : settings_.devices) {
      if (std::ranges::count(log_.launches, device.id, &record::Launch::gpu) > 0)
        log_.devices.push_back(device);
    }
  }

  void KeepCode(const fs::path& json) {
    if (!settings_.code_folder.empty()) KeepToolCode(json, settings_.code_folder, log_);
  }

  void Write(const fs::path& path) && {
    record::ChunkWriter file(path);
    const std::vector<record::Launch> launches = std::exchange(log_.launches, {});
    file.Append(record::Encode(log_));
    for (size_t first = 0; first < launches.size(); first += kLaunchesPerChunk) {
      const auto part =
          std::span(launches).subspan(first, std::min(kLaunchesPerChunk, launches.size() - first));
      file.Append(record::Encode(record::ProcessLog{.launches = {part.begin(), part.end()}}));
    }
    const bool is_whole = std::ranges::count(workload_.notes, "cut_off", &Note::code) == 0;
    file.Append(record::Encode(record::ProcessLog{.finished = is_whole}));
  }

 private:
  void AddLaunches(int32_t pid) {
    int64_t first_ns = 0;
    for (const Dispatch& dispatch : workload_.dispatches) {
      if (dispatch.end_ns != 0 && (first_ns == 0 || dispatch.start_ns < first_ns))
        first_ns = dispatch.start_ns;
    }
    log_.process = {pid, RankFromEnvironment().value_or(JobRank()).rank, BootTimeNs() + first_ns};
    std::map<int32_t, int32_t> gpus;
    for (const Device& agent : workload_.devices) gpus[agent.id] = ProgramsNumberFor(agent);
    for (const Dispatch& dispatch : workload_.dispatches) {
      log_.launches.push_back(
          {.sequence = static_cast<uint64_t>(dispatch.id),
           .kernel = dispatch.kernel,
           .shape = dispatch.shape,
           .ranges = dispatch.ranges,
           .gpu = gpus[dispatch.gpu_id],
           .start_ns = std::max<int64_t>(dispatch.start_ns - first_ns, 0),
           .duration_ns = static_cast<uint64_t>(dispatch.end_ns - dispatch.start_ns)});
    }
  }

  // A program may show itself other GPUs than its launcher saw; the first stands for those.
  [[nodiscard]] int32_t ProgramsNumberFor(const Device& agent) const {
    for (const record::Device& device : settings_.devices) {
      if (native::FromRecord(device).Fact("kfd_node") == agent.Fact("kfd_node")) return device.id;
    }
    return 0;
  }

  void AddReadings(const Pass& pass, uint32_t number, size_t size) {
    std::map<std::string_view, const CounterColumn*> by_name;
    for (const CounterColumn& column : pass.counters) by_name[column.name] = &column;
    std::vector<const CounterColumn*> columns;
    for (size_t position = 0; position < size; ++position) {
      const auto found = by_name.find(ToolCounterName(number, position));
      columns.push_back(found == by_name.end() ? nullptr : found->second);
    }
    if (std::ranges::count(columns, nullptr) == std::ssize(columns)) return;
    for (size_t row = 0; row < pass.dispatches.size(); ++row) {
      record::Launch& launch = log_.launches[pass.dispatches[row]];
      launch.disturbed = true;
      record::Reading reading{.pass = number};
      for (const CounterColumn* column : columns)
        reading.values.push_back(column ? column->values[row] : kUnknown);
      if (!record::IsFalseZero(settings_.plan.passes[number], reading.values)) {
        launch.readings.push_back(std::move(reading));
      } else if (!std::exchange(has_false_zeros_, true)) {
        log_.notes.push_back({"counters_discarded", record::kFalseZeroMessage});
      }
    }
  }

  [[nodiscard]] bool IsWhereWanted(const record::Launch& launch) const {
    const std::vector<std::string>& open = workload_.range_stacks[launch.ranges];
    return (settings_.gpus.empty() || std::ranges::count(settings_.gpus, launch.gpu) > 0) &&
           (settings_.ranges.empty() ||
            std::ranges::find_first_of(open, settings_.ranges) != open.end());
  }

  const Workload& workload_;
  const record::Settings& settings_;
  record::ProcessLog log_;
  bool has_false_zeros_ = false;
};

}  // namespace

uint32_t ConvertToolOutput(const fs::path& folder, const record::Settings& settings,
                           const ToolCounters& asked) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().native().ends_with("_results.json")) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  uint32_t processes = 0;
  for (const fs::path& file : files) {
    const std::string name = file.filename();
    const Run run = ReadRocprofv3Json(file, name, {});
    Conversion conversion(
        run.workload, settings,
        static_cast<int32_t>(ParseInteger(name.substr(0, name.find('_'))).value_or(0)));
    conversion.AddReadings(asked);
    conversion.Select();
    conversion.KeepCode(file);
    std::move(conversion)
        .Write(fs::path(settings.run_folder) / Format("process-{}.rec", processes++));
  }
  return processes;
}

}  // namespace ridge::collect
