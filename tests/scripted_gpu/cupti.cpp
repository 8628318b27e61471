#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>
#include <utility>

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "gpu.hpp"

namespace scripted {
namespace {

using Counters = std::vector<std::string>;
using Config = std::vector<Counters>;  // By pass.

// What a counter data image holds after its capacity and count.
struct Range {
  const Config* config;
  size_t first_pass, last_pass;
  uint64_t work;
  Cost cost;
  bool was_traced;
};
struct ImageHead {
  size_t capacity, count;
};

struct Profiler {
  const Config* config = nullptr;
  CUpti_RangeProfiler_SetConfig_Params settings{};
  bool has_started = false, can_replay = false, running = false, saw_graph = false;
  size_t pass = 0;
  std::vector<Range> ranges;
};

struct State {
  std::recursive_mutex mutex;
  CUpti_CallbackFunc callback = nullptr;
  void* subscriber = nullptr;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> enabled;
  Profiler* profiler = nullptr;
};
State& state = *new State;
thread_local int callback_depth = 0;

Range* RangesOf(const uint8_t* image) {
  return reinterpret_cast<Range*>(const_cast<uint8_t*>(image) + sizeof(ImageHead));
}

ImageHead& HeadOf(const uint8_t* image) {
  return *reinterpret_cast<ImageHead*>(const_cast<uint8_t*>(image));
}

bool Has(std::string_view name, std::string_view part) { return name.find(part) != name.npos; }

double ValueOf(const std::string& counter, const Range& range) {
  const auto first = range.config->begin() + static_cast<ptrdiff_t>(range.first_pass);
  const auto last = range.config->begin() + static_cast<ptrdiff_t>(range.last_pass);
  if (std::none_of(first, last, [&](auto& pass) { return std::ranges::count(pass, counter); }))
    return NAN;
  const auto work = static_cast<double>(range.work);
  if (range.was_traced && Has(counter, "sass")) return 0;
  if (counter == "gpu__time_duration.sum") return static_cast<double>(range.cost.time_ns + 800);
  if (counter == "smsp__inst_executed.sum" || counter == "smsp__sass_inst_executed.sum") {
    return static_cast<double>(range.cost.instructions + (range.was_traced ? 64 : 0));
  }
  return 7 * work;
}

void UseMemory(uint32_t correlation) {
  CallRuntime("malloc", 777);
  TraceCopy({.bytes = 777}, correlation);
  TraceFill(777, correlation);
  CallRuntime("free", 777);
}

template <typename T, typename Value>
CUptiResult Answer(T& where, Value value) {
  where = value;
  return CUPTI_SUCCESS;
}

#define DRIVER(name) \
  { {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name}, #name }
#define RUNTIME(name) \
  { {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name}, #name }
const auto& CallNames() {
  static const std::map<std::pair<CUpti_CallbackDomain, uint32_t>, const char*> kNames = {
#include "driver_calls.inc"
      {{CUPTI_CB_DOMAIN_DRIVER_API, 1999}, "cuNotInventedYet"},
      RUNTIME(cudaDeviceSynchronize_v3020),
      RUNTIME(cudaMemcpy_v3020),
      RUNTIME(cudaMemset_v3020),
      RUNTIME(cudaMalloc_v3020),
      RUNTIME(cudaFree_v3020),
      RUNTIME(cudaGetDevice_v3020)};
  return kNames;
}

}  // namespace

CUpti_CallbackId IdOfCall(const std::string& name) {
  const auto found =
      std::ranges::find(CallNames(), name, [](const auto& call) { return call.second; });
  if (found == CallNames().end()) std::abort();
  return found->first.second;
}

void CallBack(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  ++callback_depth;
  if (state.callback && state.enabled.contains({domain, id}))
    state.callback(state.subscriber, domain, id, data);
  --callback_depth;
}

bool IsCounting() {
  const std::lock_guard lock(state.mutex);
  return state.profiler && state.profiler->running;
}

void Observe(const Node& node, uint64_t work, uint32_t correlation, bool in_graph) {
  const std::lock_guard lock(state.mutex);
  const Cost cost = CostOf(work);
  if (Profiler* profiler = state.profiler; profiler && profiler->running) {
    WaitForGpu();
    const bool replays = profiler->settings.replayMode == CUPTI_KernelReplay;
    const size_t last = replays ? profiler->config->size() : profiler->pass + 1;
    if (replays) std::this_thread::sleep_for(std::chrono::milliseconds(last - profiler->pass));
    if (replays) UseMemory(correlation);
    if (node.kernel->name == "waits") std::this_thread::sleep_for(std::chrono::milliseconds(500));
    profiler->saw_graph = profiler->saw_graph || in_graph;
    profiler->ranges.push_back({profiler->config, profiler->pass, last, work, cost,
                                IsEnabled(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)});
    if (replays) profiler->pass = 0;
  }
  SampleKernel(node, work);
  TraceKernel(node, cost.time_ns, correlation, in_graph);
}

}  // namespace scripted

using namespace scripted;

CUptiResult cuptiGetVersion(uint32_t* version) { return Answer(*version, 1); }
CUptiResult cuptiGetResultString(CUptiResult, const char** text) {
  return Answer(*text, "scripted");
}
CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t* id) {
  const Node& own = *reinterpret_cast<Node*>(node);
  return Answer(*id, uint64_t{own.is_executables ? 2U : 1U} << 32 | own.id);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void* data) {
  if (state.callback) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  state.subscriber = data;
  return Answer(state.callback, callback);
}
CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) { return Answer(state.callback, nullptr); }
CUptiResult cuptiEnableCallback(uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  state.enabled.emplace(domain, id);
  return CUPTI_SUCCESS;
}
CUptiResult cuptiGetDeviceId(CUcontext, uint32_t* device) { return Answer(*device, 0); }

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  const auto found = CallNames().find({domain, id});
  return found == CallNames().end() ? CUPTI_ERROR_INVALID_PARAMETER : Answer(*name, found->second);
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params*) {
  return IsSetTo("denied") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}
CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* call) {
  return Answer(call->pChipName, "GH100");
}

// A host object is a Config, and a config image a pointer to a copy of one.
CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params* call) {
  return Answer(call->pHostObject, reinterpret_cast<CUpti_Profiler_Host_Object*>(new Config));
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params* call) {
  delete reinterpret_cast<Config*>(call->pHostObject);
  return CUPTI_SUCCESS;
}

// A pass holds 14 counters, or any number that patch the code. One named "twice" takes two passes.
CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params* call) {
  Config& config = *reinterpret_cast<Config*>(call->pHostObject);
  Counters plain, patched;
  for (const char* name :
       std::vector(call->ppMetricNames, call->ppMetricNames + call->numMetrics)) {
    if (Has(name, "bogus")) return CUPTI_ERROR_INVALID_METRIC_NAME;
    if (Has(name, "twice")) config.emplace_back();
    if (plain.size() == 14 && !Has(name, "sass")) config.push_back(std::exchange(plain, {}));
    (Has(name, "sass") ? patched : plain).emplace_back(name);
  }
  if (!plain.empty()) config.push_back(plain);
  if (!patched.empty()) config.push_back(patched);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImageSize(
    CUpti_Profiler_Host_GetConfigImageSize_Params* call) {
  return Answer(call->configImageSize, sizeof(void*));
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params* call) {
  return Answer(*reinterpret_cast<Config**>(call->pConfigImage),
                new Config(*reinterpret_cast<Config*>(call->pHostObject)));
}

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params* call) {
  return Answer(call->numOfPasses, (*reinterpret_cast<Config**>(call->pConfigImage))->size());
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(
    CUpti_Profiler_Host_EvaluateToGpuValues_Params* call) {
  for (size_t i = 0; i < call->numMetrics; ++i) {
    const uint8_t* image = call->pCounterDataImage;
    call->pMetricValues[i] =
        HoldsSamples(image) ? SampleOf(image, call->rangeIndex, call->ppMetricNames[i])
                            : ValueOf(call->ppMetricNames[i], RangesOf(image)[call->rangeIndex]);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params* call) {
  WaitForGpu();
  UseMemory(0);
  const std::lock_guard lock(state.mutex);
  state.profiler = new Profiler;
  return Answer(call->pRangeProfilerObject,
                reinterpret_cast<CUpti_RangeProfiler_Object*>(state.profiler));
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params*) {
  WaitForGpu();
  if (callback_depth > 0) std::abort();
  const std::lock_guard lock(state.mutex);
  delete std::exchange(state.profiler, nullptr);
  ReturnCounters();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataSize(
    CUpti_RangeProfiler_GetCounterDataSize_Params* call) {
  return Answer(call->counterDataSize, sizeof(ImageHead) + call->maxNumOfRanges * sizeof(Range));
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params* call) {
  return Answer(HeadOf(call->pCounterData),
                ImageHead{(call->counterDataSize - sizeof(ImageHead)) / sizeof(Range), 0});
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(
    CUpti_RangeProfiler_GetCounterDataInfo_Params* call) {
  return Answer(call->numTotalRanges, HeadOf(call->pCounterDataImage).count);
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params* call) {
  const Config* config = *reinterpret_cast<Config* const*>(call->pConfig);
  if (state.profiler->config && state.profiler->config != config) std::abort();
  state.profiler->config = config;
  return Answer(state.profiler->settings, *call);
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params*) {
  WaitForGpu();
  const std::lock_guard lock(state.mutex);
  if (!TakeCounters()) return CUPTI_ERROR_HARDWARE_BUSY;
  Profiler& profiler = *state.profiler;
  if (IsCapturing() || profiler.running) return CUPTI_ERROR_UNKNOWN;
  const bool replays = profiler.settings.replayMode == CUPTI_KernelReplay;
  if (!std::exchange(profiler.has_started, true)) profiler.can_replay = replays;
  if (replays && !profiler.can_replay) std::abort();
  profiler.ranges.clear();
  return Answer(profiler.running, true);
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params* call) {
  WaitForGpu();
  const std::lock_guard lock(state.mutex);
  Profiler& profiler = *state.profiler;
  if (!std::exchange(profiler.running, false) || profiler.saw_graph) return CUPTI_ERROR_UNKNOWN;
  if (profiler.settings.replayMode == CUPTI_UserReplay) {
    profiler.pass = (profiler.pass + 1) % profiler.config->size();
  }
  return Answer(call->passIndex, profiler.pass);
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params*) {
  const Profiler& profiler = *state.profiler;
  ImageHead& head = HeadOf(profiler.settings.pCounterDataImage);
  head.count =
      std::min({profiler.ranges.size(), head.capacity, profiler.settings.maxRangesPerPass});
  std::copy_n(profiler.ranges.begin(), head.count, RangesOf(profiler.settings.pCounterDataImage));
  return CUPTI_SUCCESS;
}
