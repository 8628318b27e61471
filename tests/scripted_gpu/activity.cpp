#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "gpu.hpp"

namespace scripted {
namespace {

union Record {
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
  CUpti_ActivityMemset4 fill;
  CUpti_ActivityMemory3 memory;
};

struct State {
  std::recursive_mutex mutex;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  CUpti_TimestampCallbackFunc now = nullptr;
  std::set<CUpti_ActivityKind> kinds;
  std::deque<Record> records;
  size_t dropped = 0;
  bool spoils_next = false;
  uint32_t stream = 7;
  uint64_t idle_from_ns = 1'000'000'000;
};
State& state = *new State;

template <typename Work>
Work Queued(Work work, uint64_t duration_ns, uint32_t correlation) {
  work.start = std::max(state.idle_from_ns, state.now ? state.now() : 0);
  work.end = state.idle_from_ns = work.start + duration_ns;
  work.streamId = state.stream;
  work.correlationId = correlation;
  return work;
}

CUptiResult SetEnabled(CUpti_ActivityKind kind, bool enabled) {
  const std::lock_guard lock(state.mutex);
  if (enabled && IsSampling()) return CUPTI_ERROR_NOT_COMPATIBLE;
  enabled ? void(state.kinds.insert(kind)) : void(state.kinds.erase(kind));
  return CUPTI_SUCCESS;
}

}  // namespace

bool IsEnabled(CUpti_ActivityKind kind) {
  const std::lock_guard lock(state.mutex);
  return state.kinds.contains(kind);
}

void TraceKernel(const Node& node, uint64_t time_ns, uint32_t correlation, bool in_graph) {
  const std::lock_guard lock(state.mutex);
  constexpr auto kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  if (!IsEnabled(kind)) return;
  auto kernel =
      Queued(CUpti_ActivityKernel9{.kind = kind, .registersPerThread = 40}, time_ns, correlation);
  ShowToTimer(*node.kernel, kernel.start, kernel.end);
  kernel.gridX = node.blocks;
  kernel.blockX = 128;
  kernel.gridY = kernel.gridZ = kernel.blockY = kernel.blockZ = 1;
  kernel.name = node.kernel->name.c_str();
  kernel.graphId = in_graph ? 2 : 0;
  kernel.graphNodeId = in_graph ? uint64_t{2} << 32 | node.id : 0;
  if (node.kernel->name == "endless") kernel.start = kernel.end = 0;
  if (std::exchange(state.spoils_next, false)) kernel.kind = CUPTI_ACTIVITY_KIND_INVALID;
  state.records.push_back({.kernel = kernel});
}

void TraceCopy(CUpti_ActivityMemcpy5 copy, uint32_t correlation) {
  const std::lock_guard lock(state.mutex);
  copy.kind = CUPTI_ACTIVITY_KIND_MEMCPY;
  if (IsEnabled(copy.kind))
    state.records.push_back({.copy = Queued(copy, copy.bytes, correlation)});
}

// While the counters run, its record has no times.
void TraceFill(uint64_t bytes, uint32_t correlation) {
  const bool is_timed = !IsCounting();
  const std::lock_guard lock(state.mutex);
  auto fill = Queued(CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes},
                     bytes, correlation);
  if (!is_timed) fill.start = fill.end = 0;
  if (IsEnabled(fill.kind)) state.records.push_back({.fill = fill});
}

void TraceMemory(CUpti_ActivityMemoryOperationType operation, uint64_t bytes,
                 uint32_t correlation) {
  const std::lock_guard lock(state.mutex);
  if (!IsEnabled(CUPTI_ACTIVITY_KIND_MEMORY2)) return;
  state.records.push_back({.memory = {.kind = CUPTI_ACTIVITY_KIND_MEMORY2,
                                      .memoryOperationType = operation,
                                      .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                      .correlationId = correlation,
                                      .address = bytes,
                                      .bytes = bytes,
                                      .timestamp = state.now()}});
}

void AwaitIdle() {
  std::unique_lock lock(state.mutex);
  const uint64_t now_ns = state.now ? state.now() : state.idle_from_ns;
  const std::chrono::nanoseconds left(std::max(state.idle_from_ns, now_ns) - now_ns);
  lock.unlock();
  std::this_thread::sleep_for(left);
}

void UseStream(uint32_t stream) { state.stream = stream; }

void SpoilNextRecord() { state.spoils_next = true; }

void DropRecords(size_t count) {
  const std::lock_guard lock(state.mutex);
  state.dropped += count;
}

}  // namespace scripted

using namespace scripted;

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) { return SetEnabled(kind, true); }
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { return SetEnabled(kind, false); }
CUptiResult cuptiActivityEnableContext(CUcontext, CUpti_ActivityKind kind) {
  return SetEnabled(kind, true);
}
CUptiResult cuptiActivityDisableContext(CUcontext, CUpti_ActivityKind kind) {
  return SetEnabled(kind, false);
}

CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream, uint8_t, uint32_t* id) {
  *id = state.stream;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t* count) {
  *count = std::exchange(state.dropped, 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  state.request = request;
  state.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc now) {
  state.now = now;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t) {
  const std::lock_guard lock(state.mutex);
  while (!state.records.empty()) {
    uint8_t* buffer = nullptr;
    size_t size = 0, most = 0, used = 0;
    state.request(&buffer, &size, &most);
    for (; !state.records.empty() && used + sizeof(Record) <= size;
         used += sizeof(Record), state.records.pop_front()) {
      std::memcpy(buffer + used, &state.records.front(), sizeof(Record));
    }
    state.complete(nullptr, 0, buffer, size, used);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t used, CUpti_Activity** record) {
  uint8_t* next = *record ? reinterpret_cast<uint8_t*>(*record) + sizeof(Record) : buffer;
  if (next == buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return (*record)->kind == CUPTI_ACTIVITY_KIND_INVALID ? CUPTI_ERROR_INVALID_KIND : CUPTI_SUCCESS;
}

// NVML, which has no temperature for this GPU.
extern "C" {
int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void**) {
  return std::strcmp(address, "0000:4f:00.0");
}
int nvmlDeviceGetClockInfo(void*, int which, unsigned* megahertz) {
  *megahertz = which == 1 ? 1980 : 2619;
  return 0;
}
int nvmlDeviceGetPowerUsage(void*, unsigned* milliwatts) {
  *milliwatts = 412'500;
  return 0;
}
int nvmlDeviceGetTemperature(void*, int, unsigned*) { return 3; }
}
