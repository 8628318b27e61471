#include "collect/backends/rocm/tool_output.hpp"

#include <algorithm>
#include <ctime>
#include <map>
#include <set>
#include <utility>

#include "base/format.hpp"
#include "base/job_rank.hpp"
#include "base/text.hpp"
#include "collect/backends/rocm/tool_code.hpp"
#include "import/rocprofv3/process_readers.hpp"
#include "record/amd_counter.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/launch_choice.hpp"
#include "select/collectives.hpp"
#include "store/native/record_conversion.hpp"
#include "store/native/trace_writer.hpp"
#include "store/timeline/translation.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

// The SDK's timestamps count from the machine's start.
int64_t BootTimeNs() {
  const auto now_ns = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  return now_ns(CLOCK_REALTIME) - now_ns(CLOCK_BOOTTIME);
}

// One process's part of the run. It leaves what a guest would: events, and a log that refers to
// them.
class ToolProcess {
 public:
  ToolProcess(const fs::path& json, uint32_t guest, const record::Settings& settings)
      : settings_(settings) {
    const std::string name = json.filename();
    const auto pid = static_cast<int32_t>(ParseInteger(name.substr(0, name.find('_'))).value_or(0));
    const int32_t rank = RankFromEnvironment().value_or(JobRank()).rank;
    TraceBuilder events;
    workload_ = ReadRocprofv3Json(
                    json, {.name = name, .events = {&events, rank, pid, guest}, .code = &code_})
                    .workload;
    timeline_ = std::move(events).Finish();

    log_.process = {pid, rank, boot_ns_ + timeline_->GetFacts().span.begin_ns};
    for (const Kernel& kernel : workload_.kernels) log_.kernels.push_back({kernel.name});
    log_.notes = workload_.notes;
    log_.sample_sites = workload_.sample_sites;
    launches_.resize(workload_.dispatches.size());
    for (const auto& [dispatch, site, count] : workload_.pc_samples)
      launches_[dispatch].samples.push_back({site, count});
  }

  void AddReadings(const ToolCounters& asked) {
    for (uint32_t number = 0; number < asked.passes.size(); ++number) {
      const size_t size = settings_.plan.passes[number].counters.size();
      for (const Pass& pass : workload_.passes) AddReadings(pass, number, size);
      if (!asked.passes[number].empty()) continue;
      // Running again would not help where the SDK lacks a whole pass.
      for (record::Launch& launch : launches_)
        launch.readings.push_back({number, std::vector(size, kUnknown)});
    }
    // A run that fills gaps would name again what the first run has.
    if (asked.unknown.empty() || !settings_.targets.empty()) return;
    log_.notes.push_back({"unknown_counters", Format("The installed ROCm lacks {}: {}.",
                                                     Count(asked.unknown.size(), "counter"),
                                                     Join(asked.unknown, ", "))});
  }

  // The tool's own filters are only ever given a part of the selection. Returns whether all stay.
  bool Select() {
    const LaunchFilter filter = FilterOf(settings_);
    const KernelFilter countable({}, WithKnownCollectives(settings_.collectives));
    std::vector<bool> is_taken, is_countable;
    for (const Kernel& kernel : workload_.kernels) {
      is_taken.push_back(filter.kernels.Takes(kernel.name));
      is_countable.push_back(countable.Takes(kernel.name));
    }
    LaunchNumbers numbers;
    for (DispatchIndex i = 0; i < launches_.size(); ++i) {
      const Dispatch& dispatch = workload_.dispatches[i];
      record::Launch& launch = launches_[i];
      launch.sequence = record::SequenceOf(dispatch.launch);
      launch.kernel = dispatch.kernel;
      launch.number = numbers.Next(0, dispatch.kernel);
      launch.uncountable = !is_countable[dispatch.kernel];
      if (is_taken[dispatch.kernel] && filter.launches.Contains(launch.number) &&
          filter.gpus.Takes(ProgramsNumberFor(dispatch.gpu_id)) &&
          filter.ranges.TakesAnyOf(workload_.range_stacks[dispatch.ranges])) {
        selected_[dispatch.launch] = i;
      }
    }
    return selected_.size() == launches_.size();
  }

  void WriteEvents(timeline::Tables& tables, native::TraceWriter& trace) {
    timeline::Translation translation(tables);
    translation.Add(Definitions());
    const uint32_t process = tables.AddProcess({log_.process->pid, log_.process->rank});
    const auto add_kernel = [&](Event event, DispatchIndex index) {
      for (const std::string& range : workload_.range_stacks[workload_.dispatches[index].ranges])
        event.stack = tables.AddStack({event.stack, tables.AddName(range)});
      if (launches_[index].disturbed) event.flags |= record::kDisturbed;
      trace.Add(event);
    };
    auto unwritten = selected_;
    timeline_->ReadInOrder({}, [&](std::span<const Event> events) {
      for (Event event : events) {
        event.begin_ns += boot_ns_;
        if (!translation.Apply(event)) continue;
        if (event.kind != EventKind::kKernel) trace.Add(event);
        if (const auto launch = unwritten.extract(event.launch)) add_kernel(event, launch.mapped());
      }
    });
    // The timeline lacks the launches with no sound times, but their readings are good.
    for (const auto& [id, index] : unwritten) {
      const Dispatch& dispatch = workload_.dispatches[index];
      add_kernel({.begin_ns = log_.process->start_ns,
                  .track = tables.AddTrack(
                      {TrackKind::kQueue, process, ProgramsNumberFor(dispatch.gpu_id)}),
                  .name = tables.AddName(workload_.kernels[dispatch.kernel].name),
                  .launch = id},
                 index);
    }
    // While it counts, the tool runs one kernel at a time.
    if (workload_.passes.empty()) return;
    const timeline::Window span = timeline_->GetFacts().span;
    trace.Add({.begin_ns = log_.process->start_ns,
               .duration_ns = span.end_ns - span.begin_ns,
               .track = tables.AddTrack({TrackKind::kProcess, process}),
               .kind = EventKind::kPause,
               .flags = record::kDisturbed});
  }

  void WriteLog(const fs::path& path) && {
    constexpr size_t kLaunchesPerChunk = 1024;
    std::set<std::string> launched;
    std::set<int32_t> gpus;
    for (const auto& [id, index] : selected_) {
      launched.insert(workload_.kernels[launches_[index].kernel].name);
      gpus.insert(ProgramsNumberFor(workload_.dispatches[index].gpu_id));
    }
    for (const record::Device& device : settings_.devices) {
      if (gpus.contains(device.id)) log_.devices.push_back(device);
    }
    if (!settings_.code_folder.empty()) KeepToolCode(code_, launched, settings_.code_folder, log_);
    record::ChunkWriter file(path);
    for (const auto& [id, index] : selected_) {
      log_.launches.push_back(std::move(launches_[index]));
      if (log_.launches.size() == kLaunchesPerChunk)
        file.Append(record::Encode(std::exchange(log_, {})));
    }
    log_.finished = std::ranges::count(workload_.notes, "cut_off", &Note::code) == 0;
    file.Append(record::Encode(log_));
  }

 private:
  // A program may show itself other GPUs than its launcher saw; the first stands for those.
  int32_t ProgramsNumberFor(int32_t agent) {
    const auto [entry, is_new] = gpus_.try_emplace(agent, 0);
    for (size_t i = 0; is_new && i < settings_.devices.size(); ++i) {
      const Device device = native::FromRecord(settings_.devices[i]);
      if (device.Fact("kfd_node") == workload_.DeviceOf(agent).Fact("kfd_node"))
        return entry->second = device.id;
    }
    return entry->second;
  }

  record::TraceDefinitions Definitions() {
    const timeline::Tables& own = timeline_->GetTables();
    record::TraceDefinitions definitions{.names = {own.Names().begin() + 1, own.Names().end()},
                                         .processes = own.Processes(),
                                         .tracks = own.Tracks(),
                                         .shapes = {own.Shapes().begin() + 1, own.Shapes().end()}};
    for (timeline::Track& track : definitions.tracks) {
      if (track.kind == TrackKind::kQueue) track.gpu = ProgramsNumberFor(track.gpu);
    }
    return definitions;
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
      record::Launch& launch = launches_[pass.dispatches[row]];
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

  const record::Settings& settings_;
  const int64_t boot_ns_ = BootTimeNs();
  LoadedCode code_;
  Workload workload_;
  std::shared_ptr<const timeline::Timeline> timeline_;
  record::ProcessLog log_;
  std::vector<record::Launch> launches_;        // For each dispatch.
  std::map<uint64_t, DispatchIndex> selected_;  // By launch.
  std::map<int32_t, int32_t> gpus_;
  bool has_false_zeros_ = false;
};

}  // namespace

uint32_t ConvertToolOutput(const fs::path& folder, const record::Settings& settings,
                           const ToolCounters& asked) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().native().ends_with("_results.json")) files.push_back(entry.path());
  }
  if (files.empty()) return 0;
  std::ranges::sort(files);
  timeline::Tables tables;
  native::TraceWriter trace(settings.run_folder, tables);
  for (uint32_t guest = 0; guest < files.size(); ++guest) {
    ToolProcess process(files[guest], guest, settings);
    process.AddReadings(asked);
    trace.Extra().omits_gpu_work |= !process.Select();
    process.WriteEvents(tables, trace);
    std::move(process).WriteLog(fs::path(settings.run_folder) / Format("process-{}.rec", guest));
  }
  trace.Finish();
  return static_cast<uint32_t>(files.size());
}

}  // namespace ridge::collect
