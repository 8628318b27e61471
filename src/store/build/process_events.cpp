#include "store/build/process_events.hpp"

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

}  // namespace

void ProcessEvents::AddKernel(const Launch& launch, uint64_t id) {
  Add({launch.start_ns, launch.end_ns, launch.correlation_id, launch.thread_id},
      {TrackKind::kQueue, launch.gpu_id, std::max<int64_t>(launch.stream, 0), ""},
      {.name = builder_.KernelName(launch.kernel),
       .detail = builder_.GetTables().AddShape(launch.ToShape()),
       .kind = EventKind::kKernel,
       .launch = id});
}

void ProcessEvents::AddCopy(const HostSpan& span, std::string_view name, int32_t gpu,
                            int64_t bytes) {
  Add(span, {TrackKind::kQueue, gpu, kCopyQueue, "copies"},
      {.value = static_cast<double>(bytes), .name = builder_.Name(name), .kind = EventKind::kCopy});
}

void ProcessEvents::AddCall(const HostSpan& span, std::string_view function) {
  Add(span, {TrackKind::kThread, 0, span.thread_id, ""},
      {.name = builder_.Name(function),
       .kind = IsWaitingCall(function) ? EventKind::kWait : EventKind::kCall});
}

void ProcessEvents::AddRange(const HostSpan& span, std::string_view name) {
  Add(span, {TrackKind::kThread, 0, span.thread_id, ""},
      {.name = builder_.Name(name),
       .kind = span.start_ns == span.end_ns ? EventKind::kMark : EventKind::kRange});
}

uint32_t ProcessEvents::TrackOf(const TrackKey& key) {
  const auto [entry, is_new] = tracks_.try_emplace(key);
  if (is_new) entry->second = builder_.ReserveTrack();
  return entry->second;
}

bool ProcessEvents::Add(const HostSpan& span, const TrackKey& track, Event event) {
  event.track = TrackOf(track);
  if (IsGpuWork(event.kind) || IsApiCall(event.kind)) event.flow = span.correlation_id;
  if (IsGpuWork(event.kind) && span.thread_id != 0) {
    event.thread = 1 + TrackOf({TrackKind::kThread, 0, span.thread_id, ""});
  }
  const bool has_times = span.start_ns > 0 && span.end_ns >= span.start_ns;
  if (has_times) {
    event.begin_ns = *span.start_ns;
    event.duration_ns = *span.end_ns - *span.start_ns;
  }
  const bool is_added = has_times && builder_.Add(event);
  untimed_ += !is_added;
  return is_added;
}

// A record of freeing has neither the size nor, reliably, the agent.
void ProcessEvents::AddMemoryInUse() {
  std::ranges::stable_sort(changes_, {}, [](const auto& one) { return one.span.end_ns; });
  std::unordered_map<uint64_t, const MemoryChange*> live;
  std::map<std::optional<int32_t>, double> in_use;
  for (const MemoryChange& change : changes_) {
    const MemoryChange* block = &change;
    if (change.is_free) {
      const auto freed = live.extract(change.address);
      if (!freed) continue;
      block = freed.mapped();
    } else {
      live[change.address] = block;
    }
    const auto bytes = static_cast<double>(block->bytes);
    const double total = in_use[block->gpu] += change.is_free ? -bytes : bytes;
    const HostSpan moment{change.span.end_ns, change.span.end_ns};
    const TrackKey track = block->gpu
                               ? TrackKey{TrackKind::kGpuCounter, *block->gpu, 0, "memory in use"}
                               : TrackKey{TrackKind::kHostCounter, 0, 0, "Host memory for GPUs"};
    if (Add(moment, track,
            {.value = bytes, .kind = change.is_free ? EventKind::kFree : EventKind::kAllocate})) {
      Add(moment, track, {.value = total, .kind = EventKind::kCounter});
    }
  }
}

void ProcessEvents::Finish(std::string_view file_name) {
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
