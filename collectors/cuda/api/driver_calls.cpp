#include "cuda/api/driver_calls.hpp"

#include <cstring>

#include <cupti.h>

namespace ridge::collector::cuda {
namespace {

CUstream StreamOf(const DriverCall& call, CUstream stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver defines it as a pointer.
  return !stream && call.per_thread_stream ? CU_STREAM_PER_THREAD : stream;
}

// The variants of a call have parameter blocks that start alike.
template <typename Parameters>
Parameters Read(const DriverCall& call) {
  Parameters copy;
  std::memcpy(&copy, call.parameters, sizeof copy);
  return copy;
}

}  // namespace

std::optional<KernelCall> KernelCallOf(const DriverCall& call) {
  KernelCall kernel;
  if (call.id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
      call.id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
    const auto given = Read<cuLaunchKernelEx_params>(call);
    if (!given.config) return std::nullopt;
    kernel = {given.f, *given.config, given.kernelParams, given.extra};
  } else {
    const auto given = Read<cuLaunchCooperativeKernel_params>(call);
    kernel = {given.f,
              {given.gridDimX, given.gridDimY, given.gridDimZ, given.blockDimX, given.blockDimY,
               given.blockDimZ, given.sharedMemBytes, given.hStream},
              given.kernelParams};
    if (call.id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
        call.id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz) {
      kernel.extra = Read<cuLaunchKernel_params>(call).extra;
    }
  }
  kernel.config.hStream = StreamOf(call, kernel.config.hStream);
  return kernel.function ? std::optional(kernel) : std::nullopt;
}

GraphLaunch GraphLaunchOf(const DriverCall& call) {
  auto* given = static_cast<cuGraphLaunch_params*>(const_cast<void*>(call.parameters));
  return {given->hGraph, StreamOf(call, given->hStream)};
}

GraphPair GraphsOf(const DriverCall& call) {
  if (call.kind == CallKind::kGraphUpdate) {
    const auto given = Read<cuGraphExecUpdate_v2_params>(call);
    return {given.hGraphExec, given.hGraph};
  }
  const auto given = Read<cuGraphInstantiateWithFlags_params>(call);
  return {*given.phGraphExec, given.hGraph};
}

CUgraphExec ExecutableOf(const DriverCall& call) {
  return Read<cuGraphExecDestroy_params>(call).hGraphExec;
}

std::vector<CUmemLocation> LocationsOf(const DriverCall& call) {
  constexpr CUmemLocation kUnusual{};
  if (call.kind == CallKind::kMemoryCreate) {
    const CUmemAllocationProp* memory = Read<cuMemCreate_params>(call).prop;
    const bool is_usual =
        memory && memory->type == CU_MEM_ALLOCATION_TYPE_PINNED && memory->allocFlags.usage == 0;
    return {is_usual ? memory->location : kUnusual};
  }
  if (call.kind == CallKind::kPoolCreate) {
    const CUmemPoolProps* pool = Read<cuMemPoolCreate_params>(call).poolProps;
    return {pool && pool->allocType == CU_MEM_ALLOCATION_TYPE_PINNED ? pool->location : kUnusual};
  }
  const auto given = Read<cuMemSetAccess_params>(call);
  std::vector<CUmemLocation> locations;
  for (size_t i = 0; given.desc && i < given.count; ++i)
    locations.push_back(given.desc[i].location);
  return locations;
}

}  // namespace ridge::collector::cuda
