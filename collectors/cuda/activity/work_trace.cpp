#include "cuda/activity/work_trace.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/format.hpp"
#include "core/gpu_work.hpp"

namespace ridge::collector::cuda {
namespace {

using record::EventKind;

// Later versions of a record only add fields.
template <typename Record>
const Record& As(const CUpti_Activity& activity) {
  return reinterpret_cast<const Record&>(activity);
}

record::Shape ShapeOf(const CUpti_ActivityKernel9& kernel) {
  const auto size = [](int32_t value) { return static_cast<uint32_t>(value); };
  return {.grid_x = size(kernel.gridX),
          .grid_y = size(kernel.gridY),
          .grid_z = size(kernel.gridZ),
          .block_x = size(kernel.blockX),
          .block_y = size(kernel.blockY),
          .block_z = size(kernel.blockZ),
          .shared_bytes = size(kernel.staticSharedMemory + kernel.dynamicSharedMemory),
          .local_bytes = kernel.localMemoryPerThread,
          .registers = kernel.registersPerThread};
}

struct MemoryKind {
  unsigned number = 0;
  std::string_view name;
  std::optional<Memory> allocated;  // The program does not allocate the variables of a module.
};

MemoryKind KindOf(unsigned number) {
  static constexpr auto kKinds = std::to_array<MemoryKind>({
      {CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE, "pageable"},
      {CUPTI_ACTIVITY_MEMORY_KIND_PINNED, "pinned", Memory::kPinned},
      {CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, "device", Memory::kDevice},
      {CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC, "device"},
      {CUPTI_ACTIVITY_MEMORY_KIND_ARRAY, "array", Memory::kDevice},
      {CUPTI_ACTIVITY_MEMORY_KIND_MANAGED, "managed", Memory::kManaged},
      {CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC, "managed"},
  });
  const auto* found = std::ranges::find(kKinds, number, &MemoryKind::number);
  return found == kKinds.end() ? MemoryKind{.name = "unknown"} : *found;
}

std::string_view DirectionName(uint8_t kind) {
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP) return record::kPeerCopyName;
  const bool on_host = kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH;
  return record::CopyName(
      on_host || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA,
      on_host || kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ||
          kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH);
}

}  // namespace

template <typename Record>
void WorkTrace::AddWork(const Record& work, std::string_view name, record::Event event) {
  const Origin origin = calls_.OriginOf(work.correlationId).value_or(Origin());
  if (launches_ && !origin.queues_work) return;
  event.begin_ns = static_cast<int64_t>(work.start);
  event.duration_ns = static_cast<int64_t>(work.end - work.start);
  if (event.begin_ns <= 0 || event.duration_ns < 0) {
    // It failed or outlasted the program, or CUPTI had no room for its times.
    if (!launches_) return tracer_.CountDropped(1);
    // A fill has none while the counters run.
    event.begin_ns = origin.begin_ns;
    event.duration_ns = 0;
    event.flags |= record::kDisturbed;
  }
  event.flow = work.correlationId;
  event.track = tracer_.Queue(static_cast<int32_t>(work.deviceId), work.streamId);
  event.name = tracer_.Name(name);
  event.stack = origin.stack;
  event.thread = origin.thread;
  event.site = graphs_.Of(work.graphNodeId, origin.site);
  if (work.graphId != 0) event.flags |= record::kGraphNode;
  tracer_.Add(event);
}

template <typename Record>
void WorkTrace::AddCopy(const Record& copy) {
  const bool is_pageable = copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                           copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  AddWork(copy, DirectionName(copy.copyKind),
          {.value = static_cast<double>(copy.bytes),
           .detail = tracer_.Name(
               Format("{} to {}", KindOf(copy.srcKind).name, KindOf(copy.dstKind).name)),
           .kind = EventKind::kCopy,
           .flags = is_pageable ? record::kPageable : uint8_t{0}});
}

void WorkTrace::AddKernel(const CUpti_ActivityKernel9& kernel) {
  if (!launches_) {
    AddWork(kernel, kernel.name ? kernel.name : "unnamed kernel",
            {.detail = tracer_.Shape(ShapeOf(kernel)),
             .kind = EventKind::kKernel,
             .launch = tracer_.LaunchId(tracer_.NextSequence())});
  } else if (!launches_->Complete(kernel, graphs_.Of(kernel.graphNodeId, 0))) {
    Origin origin = calls_.OriginOf(kernel.correlationId).value_or(Origin());
    origin.site = graphs_.Of(kernel.graphNodeId, origin.site);
    launches_->AddUnannounced(kernel, ShapeOf(kernel), origin);
  }
}

void WorkTrace::AddAllocation(const CUpti_ActivityMemory3& allocation) {
  const std::optional<Memory> memory = KindOf(allocation.memoryKind).allocated;
  if (!memory) return;
  // Host and managed memory may be freed while another GPU is current, so they have one track each.
  const auto gpu = static_cast<int32_t>(memory == Memory::kDevice ? allocation.deviceId : 0);
  const uint32_t track = MemoryTrack(tracer_, gpu, *memory);
  const auto time_ns = static_cast<int64_t>(allocation.timestamp);
  if (allocation.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION) {
    const std::optional<Origin> origin = calls_.OriginOf(allocation.correlationId);
    if (launches_ && !origin) return;
    tracer_.Allocate(track, time_ns, allocation.address, allocation.bytes,
                     origin ? origin->site : 0);
  } else {
    tracer_.Free(track, time_ns, allocation.address);
  }
}

void WorkTrace::Add(const CUpti_Activity& activity) {
  if (activity.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    AddKernel(As<CUpti_ActivityKernel9>(activity));
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    AddCopy(As<CUpti_ActivityMemcpy5>(activity));
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    AddCopy(As<CUpti_ActivityMemcpyPtoP4>(activity));
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = As<CUpti_ActivityMemset4>(activity);
    AddWork(fill, "Fill", {.value = static_cast<double>(fill.bytes), .kind = EventKind::kFill});
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
    AddAllocation(As<CUpti_ActivityMemory3>(activity));
  }
}

}  // namespace ridge::collector::cuda
