#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_pcsampling.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <cupti_version.h>

// NVIDIA's libraries as tables of functions, so that the collector links to neither.
namespace ridge::collector::cuda {

#define RIDGE_DRIVER_FUNCTIONS(X)   \
  X(cuCtxGetDevice)                 \
  X(cuCtxRecordEvent)               \
  X(cuCtxSetCurrent)                \
  X(cuCtxSynchronize)               \
  X(cuDeviceGetAttribute)           \
  X(cuDeviceGetCount)               \
  X(cuDeviceGetName)                \
  X(cuDevicePrimaryCtxRetain)       \
  X(cuDeviceTotalMem)               \
  X(cuDriverGetVersion)             \
  X(cuEventCreate)                  \
  X(cuEventDestroy)                 \
  X(cuEventQuery)                   \
  X(cuEventRecord)                  \
  X(cuFuncGetAttribute)             \
  X(cuFuncGetName)                  \
  X(cuFuncGetParamInfo)             \
  X(cuGetErrorString)               \
  X(cuGraphCreate)                  \
  X(cuGraphEventRecordNodeGetEvent) \
  X(cuGraphEventWaitNodeGetEvent)   \
  X(cuGraphExecGetFlags)            \
  X(cuGraphGetEdges_v2)             \
  X(cuGraphGetNodes)                \
  X(cuGraphHostNodeGetParams)       \
  X(cuGraphInstantiateWithFlags)    \
  X(cuGraphKernelNodeGetAttribute)  \
  X(cuGraphKernelNodeGetParams)     \
  X(cuGraphLaunch)                  \
  X(cuGraphMemcpyNodeGetParams)     \
  X(cuGraphMemsetNodeGetParams)     \
  X(cuGraphNodeGetType)             \
  X(cuInit)                         \
  X(cuKernelGetFunction)            \
  X(cuLaunchHostFunc)               \
  X(cuLaunchKernelEx)               \
  X(cuMemGetInfo)                   \
  X(cuMemcpy3DAsync)                \
  X(cuMemsetD8Async)                \
  X(cuMemsetD16Async)               \
  X(cuMemsetD32Async)               \
  X(cuPointerGetAttributes)         \
  X(cuStreamGetCtx)                 \
  X(cuStreamIsCapturing)            \
  X(cuStreamWaitEvent)

#define RIDGE_CUPTI_FUNCTIONS(X)                  \
  X(cuptiActivityDisable)                         \
  X(cuptiActivityDisableContext)                  \
  X(cuptiActivityEnable)                          \
  X(cuptiActivityEnableContext)                   \
  X(cuptiActivityFlushAll)                        \
  X(cuptiActivityGetNextRecord)                   \
  X(cuptiActivityGetNumDroppedRecords)            \
  X(cuptiActivityRegisterCallbacks)               \
  X(cuptiActivityRegisterTimestampCallback)       \
  X(cuptiDeviceGetChipName)                       \
  X(cuptiEnableCallback)                          \
  X(cuptiGetCallbackName)                         \
  X(cuptiGetCubinCrc)                             \
  X(cuptiGetDeviceId)                             \
  X(cuptiGetGraphNodeId)                          \
  X(cuptiGetResultString)                         \
  X(cuptiGetSassToSourceCorrelation)              \
  X(cuptiGetStreamIdEx)                           \
  X(cuptiGetVersion)                              \
  X(cuptiPCSamplingDisable)                       \
  X(cuptiPCSamplingEnable)                        \
  X(cuptiPCSamplingGetData)                       \
  X(cuptiPCSamplingGetNumStallReasons)            \
  X(cuptiPCSamplingGetStallReasons)               \
  X(cuptiPCSamplingSetConfigurationAttribute)     \
  X(cuptiPCSamplingStart)                         \
  X(cuptiPCSamplingStop)                          \
  X(cuptiProfilerHostConfigAddMetrics)            \
  X(cuptiProfilerHostDeinitialize)                \
  X(cuptiProfilerHostEvaluateToGpuValues)         \
  X(cuptiProfilerHostGetConfigImage)              \
  X(cuptiProfilerHostGetConfigImageSize)          \
  X(cuptiProfilerHostGetNumOfPasses)              \
  X(cuptiProfilerHostInitialize)                  \
  X(cuptiProfilerInitialize)                      \
  X(cuptiRangeProfilerCounterDataImageInitialize) \
  X(cuptiRangeProfilerDecodeData)                 \
  X(cuptiRangeProfilerDisable)                    \
  X(cuptiRangeProfilerEnable)                     \
  X(cuptiRangeProfilerGetCounterDataInfo)         \
  X(cuptiRangeProfilerGetCounterDataSize)         \
  X(cuptiRangeProfilerSetConfig)                  \
  X(cuptiRangeProfilerStart)                      \
  X(cuptiRangeProfilerStop)                       \
  X(cuptiSubscribe)                               \
  X(cuptiUnsubscribe)

// Ridge can do without these.
#define RIDGE_TIMER_FUNCTIONS(X)               \
  X(cuptiPmSamplingCounterDataGetSampleInfo)   \
  X(cuptiPmSamplingCounterDataImageInitialize) \
  X(cuptiPmSamplingDecodeData)                 \
  X(cuptiPmSamplingDisable)                    \
  X(cuptiPmSamplingEnable)                     \
  X(cuptiPmSamplingGetCounterAvailability)     \
  X(cuptiPmSamplingGetCounterDataInfo)         \
  X(cuptiPmSamplingGetCounterDataSize)         \
  X(cuptiPmSamplingSetConfig)                  \
  X(cuptiPmSamplingStart)                      \
  X(cuptiPmSamplingStop)                       \
  X(cuptiProfilerHostGetBaseMetrics)

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared.
#define RIDGE_DECLARE_FUNCTION(name) decltype(&::name) name = nullptr;

struct Driver {
  RIDGE_DRIVER_FUNCTIONS(RIDGE_DECLARE_FUNCTION)

  // Throws Error if there is no driver, or it is too old.
  static Driver Load();
  // Throws Error for a failure; `action` completes "cannot ...".
  void Check(CUresult result, const char* action) const;
};

struct Cupti {
  RIDGE_CUPTI_FUNCTIONS(RIDGE_DECLARE_FUNCTION)
  RIDGE_TIMER_FUNCTIONS(RIDGE_DECLARE_FUNCTION)
  std::string path;
  bool has_timer = false;  // None of the second list is null.

  // Where it may be, likeliest first: the Python environment of `program`; then, latest version
  // first, the loader's path, toolkits and the shell's Python environments. `driver_version` is as
  // in 13000, or 0 without a driver.
  static std::vector<std::string> Candidates(const std::filesystem::path& program,
                                             int driver_version);
  // Takes the copy that the process has, or else the first usable one of `candidates`. Throws
  // Error.
  static Cupti Load(const std::vector<std::string>& candidates);
  // Throws CountersBusy or Error for a failure; `action` completes "cannot ...".
  void Check(CUptiResult result, const char* action) const;

  // It comes before all else, which would take the records of a profiler that was first. Both
  // throw Error.
  CUpti_SubscriberHandle Subscribe(CUpti_CallbackFunc callback, void* data) const;
  void Listen(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
              CUpti_CallbackId id) const;
};

// In each of CUPTI's domains. The installed CUPTI may know more than the headers: 13.0 has 800.
inline constexpr CUpti_CallbackId kMostApiFunctions = 2048;

#undef RIDGE_DECLARE_FUNCTION

// CUPTI refuses a parameter block that is longer than it knows, and later headers add fields. So
// each block is sized to end where it does in 12.6, whichever headers Ridge is built with.
#define RIDGE_BLOCK_ENDS(call, field) \
  inline constexpr size_t kSizeOf##call = CUPTI_PROFILER_STRUCT_SIZE(CUpti_##call##_Params, field)
RIDGE_BLOCK_ENDS(Device_GetChipName, pChipName);
RIDGE_BLOCK_ENDS(PmSampling_CounterDataImage_Initialize, pCounterData);
RIDGE_BLOCK_ENDS(PmSampling_CounterData_GetSampleInfo, endTimestamp);
RIDGE_BLOCK_ENDS(PmSampling_DecodeData, overflow);
RIDGE_BLOCK_ENDS(PmSampling_Disable, pPmSamplingObject);
RIDGE_BLOCK_ENDS(PmSampling_Enable, pPmSamplingObject);
RIDGE_BLOCK_ENDS(PmSampling_GetCounterAvailability, pCounterAvailabilityImage);
RIDGE_BLOCK_ENDS(PmSampling_GetCounterDataInfo, numCompletedSamples);
RIDGE_BLOCK_ENDS(PmSampling_GetCounterDataSize, counterDataSize);
RIDGE_BLOCK_ENDS(PmSampling_SetConfig, triggerMode);
RIDGE_BLOCK_ENDS(PmSampling_Start, pPmSamplingObject);
RIDGE_BLOCK_ENDS(PmSampling_Stop, pPmSamplingObject);
RIDGE_BLOCK_ENDS(Profiler_Host_ConfigAddMetrics, numMetrics);
RIDGE_BLOCK_ENDS(Profiler_Host_Deinitialize, pHostObject);
RIDGE_BLOCK_ENDS(Profiler_Host_EvaluateToGpuValues, pMetricValues);
RIDGE_BLOCK_ENDS(Profiler_Host_GetBaseMetrics, numMetrics);
RIDGE_BLOCK_ENDS(Profiler_Host_GetConfigImage, pConfigImage);
RIDGE_BLOCK_ENDS(Profiler_Host_GetConfigImageSize, configImageSize);
RIDGE_BLOCK_ENDS(Profiler_Host_GetNumOfPasses, numOfPasses);
RIDGE_BLOCK_ENDS(Profiler_Host_Initialize, pHostObject);
RIDGE_BLOCK_ENDS(Profiler_Initialize, pPriv);
RIDGE_BLOCK_ENDS(RangeProfiler_CounterDataImage_Initialize, pCounterData);
RIDGE_BLOCK_ENDS(RangeProfiler_DecodeData, numOfRangeDropped);
RIDGE_BLOCK_ENDS(RangeProfiler_Disable, pRangeProfilerObject);
RIDGE_BLOCK_ENDS(RangeProfiler_Enable, pRangeProfilerObject);
RIDGE_BLOCK_ENDS(RangeProfiler_GetCounterDataInfo, numTotalRanges);
RIDGE_BLOCK_ENDS(RangeProfiler_GetCounterDataSize, counterDataSize);
RIDGE_BLOCK_ENDS(RangeProfiler_SetConfig, targetNestingLevel);
RIDGE_BLOCK_ENDS(RangeProfiler_Start, pRangeProfilerObject);
RIDGE_BLOCK_ENDS(RangeProfiler_Stop, isAllPassSubmitted);
#undef RIDGE_BLOCK_ENDS

// The parameter block of a CUPTI call: RIDGE_CUPTI_PARAMS(RangeProfiler_Start, .field = value).
#define RIDGE_CUPTI_PARAMS(call, ...) \
  CUpti_##call##_Params { .structSize = kSizeOf##call, __VA_ARGS__ }

}  // namespace ridge::collector::cuda
