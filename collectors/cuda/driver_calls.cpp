#include "cuda/driver_calls.hpp"

#include <array>
#include <cstring>

#include <cupti.h>

namespace ridge::collector::cuda {
namespace {

struct Watched {
  CUpti_CallbackId id;
  CallKind kind;
  bool per_thread_stream = false;  // The null stream means the calling thread's own.
};

#define RIDGE_CALL(name, kind) \
  Watched { CUPTI_DRIVER_TRACE_CBID_##name, CallKind::kind }
#define RIDGE_STREAM_CALL(name, kind) \
  RIDGE_CALL(name, kind), Watched { CUPTI_DRIVER_TRACE_CBID_##name##_ptsz, CallKind::kind, true }

constexpr std::array kWatched = {
    RIDGE_STREAM_CALL(cuLaunchKernel, kKernelLaunch),
    RIDGE_STREAM_CALL(cuLaunchKernelEx, kKernelLaunch),
    RIDGE_STREAM_CALL(cuLaunchCooperativeKernel, kKernelLaunch),
    RIDGE_STREAM_CALL(cuGraphLaunch, kGraphLaunch),
    RIDGE_CALL(cuLaunch, kLegacyLaunch),
    RIDGE_CALL(cuLaunchGrid, kLegacyLaunch),
    RIDGE_CALL(cuLaunchGridAsync, kLegacyLaunch),
    RIDGE_CALL(cuLaunchCooperativeKernelMultiDevice, kLegacyLaunch),
    RIDGE_STREAM_CALL(cuStreamBeginCapture, kCaptureBegin),
    RIDGE_STREAM_CALL(cuStreamBeginCapture_v2, kCaptureBegin),
    RIDGE_STREAM_CALL(cuStreamBeginCaptureToGraph, kCaptureBegin),
    RIDGE_STREAM_CALL(cuStreamEndCapture, kCaptureEnd),
    RIDGE_CALL(cuGraphInstantiate, kGraphInstantiate),
    RIDGE_CALL(cuGraphInstantiate_v2, kGraphInstantiate),
    RIDGE_CALL(cuGraphInstantiateWithFlags, kGraphInstantiate),
    RIDGE_STREAM_CALL(cuGraphInstantiateWithParams, kGraphInstantiate),
    RIDGE_CALL(cuGraphExecUpdate, kGraphUpdate),
    RIDGE_CALL(cuGraphExecUpdate_v2, kGraphUpdate),
    RIDGE_CALL(cuGraphExecDestroy, kGraphChange),
    RIDGE_CALL(cuGraphExecEventRecordNodeSetEvent, kGraphChange),
    RIDGE_CALL(cuGraphExecEventWaitNodeSetEvent, kGraphChange),
    RIDGE_CALL(cuGraphExecHostNodeSetParams, kGraphChange),
    RIDGE_CALL(cuGraphExecKernelNodeSetParams, kGraphChange),
    RIDGE_CALL(cuGraphExecKernelNodeSetParams_v2, kGraphChange),
    RIDGE_CALL(cuGraphExecMemcpyNodeSetParams, kGraphChange),
    RIDGE_CALL(cuGraphExecMemsetNodeSetParams, kGraphChange),
    RIDGE_CALL(cuGraphExecNodeSetParams, kGraphChange),
    RIDGE_CALL(cuGraphNodeSetEnabled, kGraphChange),
    RIDGE_CALL(cuProfilerStart, kProfilerStart),
    RIDGE_CALL(cuProfilerStop, kProfilerStop),
    RIDGE_CALL(cuCtxEnablePeerAccess, kMemorySharing),
    RIDGE_CALL(cuIpcGetMemHandle, kMemorySharing),
    RIDGE_CALL(cuIpcOpenMemHandle, kMemorySharing),
    RIDGE_CALL(cuIpcOpenMemHandle_v2, kMemorySharing),
    RIDGE_CALL(cuMemExportToShareableHandle, kMemorySharing),
    RIDGE_CALL(cuMemImportFromShareableHandle, kMemorySharing),
    RIDGE_CALL(cuImportExternalMemory, kMemorySharing),
    RIDGE_CALL(cuMemHostRegister_v2, kMemorySharing),
    RIDGE_CALL(cuMemAllocHost_v2, kHostAllocation),
    RIDGE_CALL(cuMemAllocManaged, kHostAllocation),
    RIDGE_CALL(cuMemHostAlloc, kHostAllocation),
};

Watched Find(CUpti_CallbackId id) {
  for (const Watched& call : kWatched) {
    if (call.id == id) return call;
  }
  return {id, CallKind::kOther};
}

CUstream StreamOf(CUpti_CallbackId id, CUstream stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver defines it as a pointer.
  return !stream && Find(id).per_thread_stream ? CU_STREAM_PER_THREAD : stream;
}

// The variants of a call have parameter blocks that start alike.
template <typename Parameters>
Parameters Read(const void* parameters) {
  Parameters copy;
  std::memcpy(&copy, parameters, sizeof copy);
  return copy;
}

}  // namespace

std::vector<CUpti_CallbackId> WatchedCalls() {
  std::vector<CUpti_CallbackId> ids;
  ids.reserve(kWatched.size());
  for (const Watched& call : kWatched) ids.push_back(call.id);
  return ids;
}

CallKind KindOf(CUpti_CallbackId id) { return Find(id).kind; }

std::optional<KernelCall> KernelCallOf(CUpti_CallbackId id, const void* parameters) {
  KernelCall call;
  if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
      id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
    const auto given = Read<cuLaunchKernelEx_params>(parameters);
    if (!given.config) return std::nullopt;
    call = {given.f, *given.config, given.kernelParams, given.extra};
  } else {
    const auto given = Read<cuLaunchCooperativeKernel_params>(parameters);
    call = {given.f,
            {given.gridDimX, given.gridDimY, given.gridDimZ, given.blockDimX, given.blockDimY,
             given.blockDimZ, given.sharedMemBytes, given.hStream},
            given.kernelParams};
    if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
        id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz) {
      call.extra = Read<cuLaunchKernel_params>(parameters).extra;
    }
  }
  call.config.hStream = StreamOf(id, call.config.hStream);
  return call.function ? std::optional(call) : std::nullopt;
}

GraphLaunch GraphLaunchOf(CUpti_CallbackId id, const void* parameters) {
  auto* given = static_cast<cuGraphLaunch_params*>(const_cast<void*>(parameters));
  return {given->hGraph, StreamOf(id, given->hStream)};
}

GraphPair GraphsOf(CUpti_CallbackId id, const void* parameters) {
  if (KindOf(id) == CallKind::kGraphUpdate) {
    const auto given = Read<cuGraphExecUpdate_v2_params>(parameters);
    return {given.hGraphExec, given.hGraph};
  }
  const auto given = Read<cuGraphInstantiateWithFlags_params>(parameters);
  return {*given.phGraphExec, given.hGraph};
}

size_t AllocatedBytesOf(const void* parameters) {
  return Read<cuMemAllocHost_v2_params>(parameters).bytesize;
}

CUgraphExec ChangedGraphOf(const void* parameters) {
  return Read<cuGraphExecDestroy_params>(parameters).hGraphExec;
}

}  // namespace ridge::collector::cuda
