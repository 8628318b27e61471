#include "import/rocprofv3/process_trace.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

// Copy engines are no queues, so each GPU's copies get a track after those.
constexpr uint64_t kCopyQueue = UINT32_MAX;

timeline::Shape ShapeOf(const ProcessTrace::Kernel& kernel) {
  const auto narrow = [](int64_t count) { return static_cast<uint32_t>(count); };
  const auto groups = [&](size_t axis) {
    const uint64_t size = narrow(kernel.workgroup[axis]);
    return size > 0 ? static_cast<uint32_t>((narrow(kernel.grid[axis]) + size - 1) / size) : 0;
  };
  return {groups(0),
          groups(1),
          groups(2),
          narrow(kernel.workgroup[0]),
          narrow(kernel.workgroup[1]),
          narrow(kernel.workgroup[2]),
          narrow(kernel.lds_bytes),
          narrow(kernel.scratch_bytes),
          narrow(kernel.registers[0]),
          narrow(kernel.registers[2]),
          narrow(kernel.registers[1]),
          static_cast<uint64_t>(kernel.grid[0]) * kernel.grid[1] * kernel.grid[2]};
}

// MEMORY_COPY_HOST_TO_DEVICE gives "Host to device".
std::string CopyName(std::string_view direction) {
  constexpr std::string_view kPrefix = "MEMORY_COPY_";
  if (direction.starts_with(kPrefix)) direction.remove_prefix(kPrefix.size());
  if (direction.empty()) return "Copy";
  std::string name = direction[0] + ToLower(direction.substr(1));
  std::ranges::replace(name, '_', ' ');
  return name;
}

}  // namespace

void ProcessTrace::AddKernel(const Record& record, const Kernel& kernel) {
  Add(record, {TrackKind::kQueue, kernel.gpu, kernel.queue, ""},
      {.flow = static_cast<uint64_t>(record.correlation_id),
       .name = builder_.KernelName(kernel.symbol),
       .detail = builder_.GetTables().AddShape(ShapeOf(kernel)),
       .kind = EventKind::kKernel});
}

void ProcessTrace::AddCopy(const Record& record, std::string_view direction, int32_t source,
                           int32_t destination, int64_t bytes) {
  const int32_t gpu = direction.ends_with("TO_HOST") ? source : destination;
  Add(record, {TrackKind::kQueue, gpu, kCopyQueue, "copies"},
      {.flow = static_cast<uint64_t>(record.correlation_id),
       .value = static_cast<double>(bytes),
       .name = builder_.Name(CopyName(direction)),
       .kind = EventKind::kCopy});
}

void ProcessTrace::AddCall(const Record& record, int64_t thread, std::string_view function) {
  Add(record, {TrackKind::kThread, 0, thread, ""},
      {.flow = static_cast<uint64_t>(record.correlation_id),
       .name = builder_.Name(function),
       .kind = IsWaitingCall(function) ? EventKind::kWait : EventKind::kCall});
}

void ProcessTrace::AddMarker(const Record& record, int64_t thread, std::string_view message) {
  Add(record, {TrackKind::kThread, 0, thread, ""},
      {.name = builder_.Name(message),
       .kind = record.start_ns == record.end_ns ? EventKind::kMark : EventKind::kRange});
}

void ProcessTrace::AddAllocation(const Allocation& allocation) {
  allocations_.push_back(allocation);
}

bool ProcessTrace::Add(const Record& record, const TrackKey& track, Event event) {
  const auto [entry, is_new] = tracks_.try_emplace(track);
  if (is_new) entry->second = builder_.ReserveTrack();
  event.track = entry->second;
  const bool has_times = record.start_ns > 0 && record.end_ns >= record.start_ns;
  if (has_times) {
    event.begin_ns = *record.start_ns;
    event.duration_ns = *record.end_ns - *record.start_ns;
  }
  const bool is_added = has_times && builder_.Add(event);
  untimed_ += !is_added;
  return is_added;
}

// A record of freeing has neither the size nor, reliably, the agent.
void ProcessTrace::AddMemoryInUse() {
  std::ranges::stable_sort(allocations_, {}, [](const auto& one) { return one.record.end_ns; });
  std::unordered_map<uint64_t, const Allocation*> live;
  std::map<std::optional<int32_t>, double> in_use;
  for (const Allocation& change : allocations_) {
    const Allocation* block = &change;
    if (change.is_free) {
      const auto freed = live.extract(change.address);
      if (!freed) continue;
      block = freed.mapped();
    } else {
      live[change.address] = block;
    }
    const auto bytes = static_cast<double>(block->bytes);
    const double total = in_use[block->gpu] += change.is_free ? -bytes : bytes;
    const Record moment{change.record.end_ns, change.record.end_ns};
    const TrackKey track = block->gpu
                               ? TrackKey{TrackKind::kGpuCounter, *block->gpu, 0, "memory in use"}
                               : TrackKey{TrackKind::kHostCounter, 0, 0, "Host memory for GPUs"};
    if (Add(moment, track,
            {.value = bytes, .kind = change.is_free ? EventKind::kFree : EventKind::kAllocate})) {
      Add(moment, track, {.value = total, .kind = EventKind::kCounter});
    }
  }
}

void ProcessTrace::Finish(std::string_view file_name) {
  AddMemoryInUse();
  for (const auto& [key, number] : tracks_) {
    const auto& [kind, gpu, id, name] = key;
    builder_.DefineTrack(
        number, process_,
        {kind, 0, gpu, id, std::string(name), kind >= TrackKind::kGpuCounter ? "bytes" : ""});
  }
  if (untimed_ == 0) return;
  builder_.AddNotes(
      {{"untimed_events", Format("{}: the timeline leaves out {} with no sound times.", file_name,
                                 Count(untimed_, "record"))}});
}

}  // namespace ridge
