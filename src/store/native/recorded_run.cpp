#include "store/native/recorded_run.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/reorder.hpp"
#include "base/text.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/timer.hpp"
#include "store/native/layout.hpp"
#include "store/native/process_file.hpp"
#include "store/native/record_conversion.hpp"
#include "store/native/trace_reader.hpp"
#include "store/timeline/dispatches.hpp"
#include "store/workload/notes.hpp"
#include "store/workload/rearrange.hpp"

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

using record::kFirstVulkanId;
using Logs = std::map<uint32_t, record::ProcessLog>;  // By guest.

template <typename Key>
void SortLaunches(RecordedRun& recorded, Key key) {
  const std::vector<Dispatch>& dispatches = recorded.workload.dispatches;
  const std::vector<DispatchIndex> order = SortedOrder(dispatches, key);
  KeepDispatches(recorded.workload, order);
  Reorder(recorded.numbers, order);
  Reorder(recorded.buffer_hashes, order);
}

// Returns the copies and fills, if the run has samples that they have a part in.
std::vector<timeline::Event> ReadEvents(const fs::path& folder, RecordedRun& recorded) {
  Workload& workload = recorded.workload;
  workload.timeline = OpenRuns(std::array{EventFolder{folder}}, true, Privacy::kShared);
  for (const Note& note : workload.timeline->GetTables().Notes())
    (IsAboutLoss(note) ? recorded.run.notes : workload.notes).push_back(note);
  bool is_sorted = true;
  std::vector<timeline::Event> transfers;
  timeline::DispatchReader reader(workload.timeline->GetTables(), workload);
  workload.timeline->ForEachInOrder({}, [&](const timeline::Event& event) {
    if (const std::optional<Dispatch> dispatch = reader.Add(event)) {
      is_sorted &=
          workload.dispatches.empty() || workload.dispatches.back().launch < dispatch->launch;
      Push(workload.dispatches, *dispatch);
      Push(recorded.numbers, kNoRecord);
      Push(recorded.buffer_hashes, {});
    } else if (IsGpuWork(event.kind) && !recorded.samples.file.empty()) {
      transfers.push_back(event);
    }
  });
  if (!is_sorted) SortLaunches(recorded, &Dispatch::launch);
  return transfers;
}

// Each process numbers the GPUs in its own way, and the timer knows them by address.
void PlaceOnGpus(const Logs& logs, const std::vector<timeline::Event>& transfers,
                 RecordedRun& recorded) {
  std::map<std::pair<int32_t, int32_t>, uint64_t> by_process;
  for (const auto& [guest, log] : logs) {
    for (const record::Device& device : log.devices) {
      if (device.address == 0) continue;
      recorded.samples.gpus[{guest, device.id}] = device.address;
      by_process[{log.process->pid, device.id}] = device.address;
    }
  }
  for (const timeline::Event& event : transfers) {
    const timeline::Tables& tables = recorded.workload.timeline->GetTables();
    const timeline::Track& queue = tables.Tracks()[event.track];
    const auto gpu = by_process.find({tables.Processes()[queue.process].pid, queue.gpu});
    if (gpu == by_process.end()) continue;
    const bool is_of_host = ToLower(tables.Names()[event.name]).find("host") != std::string::npos;
    const timer::Kind kind = event.kind == timeline::EventKind::kFill ? timer::kFill
                             : is_of_host                             ? timer::kHostCopy
                                                                      : timer::kDeviceCopy;
    recorded.samples.transfers[gpu->second].push_back({event.begin_ns, event.End(), kind});
  }
}

// The timeline has done so already, but a log may hold whole launches.
void SetVulkanDevicesApart(Logs& logs, Workload& workload) {
  const auto has_others = [](const std::vector<record::Device>& devices) {
    return !std::ranges::all_of(devices, timeline::IsVulkans);
  };
  bool is_mixed = workload.timeline && has_others(workload.timeline->GetTables().Devices());
  for (const auto& [guest, log] : logs) is_mixed |= has_others(log.devices);
  const auto set_apart = [](int32_t& id) { id += id < kFirstVulkanId ? kFirstVulkanId : 0; };
  for (auto& [guest, log] : logs) {
    if (!is_mixed || log.devices.empty() || has_others(log.devices)) continue;
    for (record::Device& device : log.devices) set_apart(device.id);
    for (Dispatch& dispatch : workload.dispatches) {
      if (record::GuestOf(dispatch.launch) == guest) set_apart(dispatch.gpu_id);
    }
  }
}

// Moves the logs to `recorded.processes`, and gives the launches the same order.
void OrderProcesses(Logs logs, RecordedRun& recorded) {
  std::vector<uint32_t> guests;
  for (const auto& [guest, log] : logs) guests.push_back(guest);
  std::ranges::stable_sort(guests, {}, [&](uint32_t guest) {
    return std::pair(logs[guest].process->rank, logs[guest].process->start_ns);
  });
  // Guests whose file is lost come last.
  std::vector<uint32_t> places;
  for (const uint32_t guest : guests) {
    if (guest >= places.size()) places.resize(guest + 1, guests.size());
    places[guest] = recorded.processes.size();
    recorded.processes.push_back(std::move(logs[guest]));
  }
  const auto key = [&](const Dispatch& dispatch) {
    const uint32_t guest = record::GuestOf(dispatch.launch);
    return std::pair(guest < places.size() ? places[guest] : guests.size(), dispatch.launch);
  };
  if (!std::ranges::is_sorted(recorded.workload.dispatches, {}, key)) SortLaunches(recorded, key);
}

// A launch that lacks its record gets the number after that of its kernel's last launch.
void NumberLaunches(RecordedRun& recorded) {
  std::vector<Dispatch>& dispatches = recorded.workload.dispatches;
  std::map<int32_t, int16_t> processes_per_rank;
  std::vector<uint64_t> last_numbers;
  int16_t process = 0;
  for (size_t i = 0; i < dispatches.size(); ++i) {
    Dispatch& dispatch = dispatches[i];
    if (i == 0 || record::GuestOf(dispatch.launch) != record::GuestOf(dispatches[i - 1].launch)) {
      process = processes_per_rank[dispatch.rank]++;
      last_numbers.assign(recorded.workload.kernels.size(), 0);
    }
    dispatch.id = static_cast<int64_t>(i);
    dispatch.process = process;
    uint64_t& number = recorded.numbers[i];
    if (number == kNoRecord) number = last_numbers[dispatch.kernel] + 1;
    if (number != 0) last_numbers[dispatch.kernel] = number;
  }
}

void AddFacts(RecordedRun& recorded) {
  Workload& workload = recorded.workload;
  const auto add_devices = [&](const std::vector<record::Device>& devices) {
    for (const record::Device& stored : devices) {
      if (std::ranges::count(workload.devices, stored.id, &Device::id) > 0) continue;
      Device& device = workload.devices.emplace_back(FromRecord(stored));
      for (const auto& [name, value] : recorded.run.properties) device.Set(name, value);
    }
  };
  for (const record::ProcessLog& log : recorded.processes) {
    Append(workload.notes, log.notes);
    for (const auto& [id, symbols] : log.code_objects) AddCodeObject(workload, {id, symbols});
    add_devices(log.devices);
  }
  if (workload.timeline) add_devices(workload.timeline->GetTables().Devices());
}

}  // namespace

bool RecordedRun::IsOnlyVulkan() const {
  const auto count = std::ranges::count(workload.devices, GpuApi::kVulkan, &Device::api);
  return count > 0 && count == std::ssize(workload.devices);
}

record::Run ReadRunFile(const fs::path& run_folder) {
  const fs::path file = run_folder / kRunFile;
  record::Run run;
  const auto decode = [&](std::string_view chunk) {
    try {
      record::DecodeInto(chunk, run);
    } catch (const Error& error) {
      throw Error("{} is corrupt: {}", file.string(), error.what());
    }
  };
  if (!fs::exists(file) || fs::is_empty(file) ||
      record::ReadChunks(file, decode) != record::FileEnd::kWhole) {
    run.notes.push_back(
        {"corrupt_file", Format("{} is missing or corrupt, so its run's counters are not used.",
                                NameInWorkload(file))});
  }
  return run;
}

RecordedRun ReadRun(const fs::path& run_folder) {
  RecordedRun recorded{ReadRunFile(run_folder)};
  recorded.workload.has_true_gaps = true;
  recorded.workload.profiled_blocks = recorded.run.blocks;
  if (fs::exists(run_folder / record::kSamplesFile))
    recorded.samples.file = run_folder / record::kSamplesFile;
  std::vector<timeline::Event> transfers;
  if (fs::exists(run_folder / kTraceFile)) {
    transfers = ReadEvents(run_folder, recorded);
    recorded.samples.omits_work = recorded.workload.timeline->GetFacts().omits_gpu_work;
  }
  const size_t traced = recorded.LaunchCount();
  Logs logs;
  for (const fs::path& file : ProcessFiles(run_folder)) {
    record::ProcessLog log = ReadProcessFile(file, traced, recorded);
    // A guest's own file comes after the launcher's, and has all the facts of that.
    if (log.process) logs[log.process->Guest(NumberOf(file))] = std::move(log);
  }
  PlaceOnGpus(logs, transfers, recorded);
  SetVulkanDevicesApart(logs, recorded.workload);
  OrderProcesses(std::move(logs), recorded);
  NumberLaunches(recorded);
  AddFacts(recorded);
  if (recorded.LaunchCount() > traced && std::exchange(recorded.workload.timeline, nullptr)) {
    recorded.workload.notes.push_back(
        {"no_timeline",
         "Some launches were recorded without ridge, so the timeline has only launches."});
  }
  return recorded;
}

}  // namespace ridge::native
