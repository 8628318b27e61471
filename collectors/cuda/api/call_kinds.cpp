#include "cuda/api/call_kinds.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.hpp"

namespace ridge::collector::cuda {
namespace {

using enum CallKind;

// Names go without "cu", "_ptsz" and "_ptds". A star stands for any ending, and a plus for any
// version. A call whose arguments are read has neither, since its next version may have others.
struct Listed {
  CallKind kind;
  std::string_view names;
};

constexpr auto kListed = std::to_array<Listed>({
    {kKernelLaunch, "LaunchKernel LaunchKernelEx LaunchCooperativeKernel"},
    {kGraphLaunch, "GraphLaunch"},
    {kLegacyLaunch, "Launch LaunchGrid LaunchGridAsync LaunchCooperativeKernelMultiDevice"},
    {kTransfer, "Memcpy* Memset* MemPrefetch* StreamWriteValue*"},
    {kEventWait, "StreamWaitEvent+"},
    {kHostFunction, "LaunchHostFunc+ StreamAddCallback+"},
    {kValueWait, "StreamWaitValue* StreamBatchMemOp+"},

    {kCaptureBegin, "StreamBeginCapture*"},
    {kCaptureEnd, "StreamEndCapture+"},
    {kGraphInstantiate,
     "GraphInstantiate GraphInstantiate_v2 GraphInstantiateWithFlags GraphInstantiateWithParams"},
    {kGraphUpdate, "GraphExecUpdate GraphExecUpdate_v2"},
    {kGraphChange,
     "GraphExecChildGraphNodeSetParams GraphExecEventRecordNodeSetEvent "
     "GraphExecEventWaitNodeSetEvent GraphExecHostNodeSetParams GraphExecKernelNodeSetParams "
     "GraphExecKernelNodeSetParams_v2 GraphExecMemcpyNodeSetParams GraphExecMemsetNodeSetParams "
     "GraphExecNodeSetParams GraphNodeSetEnabled"},
    {kGraphDestroy, "GraphExecDestroy"},
    {kUserObject, "GraphRetainUserObject+"},

    {kHostMemory, "MemAllocHost+ MemHostAlloc+ MemAllocManaged+ LibraryGetManaged+"},
    {kMemoryCreate, "MemCreate"},
    {kMemoryAccess, "MemSetAccess"},
    {kPoolCreate, "MemPoolCreate"},

    // The driver, devices and contexts.
    {kHarmless,
     "Init DriverGet* GetError* GetExportTable GetProcAddress+ Logs* Coredump* "
     "ProfilerInitialize ProfilerStart ProfilerStop "
     "DeviceGet* DeviceCanAccessPeer DeviceComputeCapability DeviceTotalMem+ "
     "DevicePrimaryCtx* CtxCreate+ CtxDestroy+ CtxGet* CtxPopCurrent+ CtxPushCurrent+ "
     "CtxRecordEvent CtxResetPersistingL2Cache CtxSetCacheConfig CtxSetCurrent CtxSetFlags "
     "CtxSetLimit CtxSetSharedMemConfig CtxSynchronize+"},
    // Code.
    {kHarmless,
     "Link* ModuleLoad* ModuleUnload ModuleGet* ModuleEnumerateFunctions LibraryLoad* "
     "LibraryUnload LibraryEnumerateKernels LibraryGetGlobal LibraryGetKernel* LibraryGetModule "
     "FuncGet* FuncIsLoaded FuncLoad FuncSet* KernelGet* KernelSet* ParamSet* Occupancy*"},
    // Memory that is the GPU's alone.
    {kHarmless,
     "MemAlloc+ MemAllocPitch+ MemAllocAsync MemAllocFromPoolAsync MemFree* MemAddressReserve "
     "MemAddressFree MemMap MemUnmap MemRelease MemRetainAllocationHandle MemAdvise+ MemGetAccess "
     "MemGetAddressRange+ MemGetAllocation* MemGetInfo+ MemHostGet* MemRangeGet* PointerGet* "
     "DeviceSetMemPool MemPoolDestroy MemPoolGet* MemPoolSetAttribute MemPoolTrimTo ArrayCreate+ "
     "Array3DCreate+ ArrayGet* Array3DGet* ArrayDestroy MipmappedArray* TexObject* TexRef* "
     "SurfObject* SurfRef* TensorMap*"},
    // Streams and events.
    {kHarmless,
     "StreamCreate StreamCreateWithPriority StreamDestroy+ StreamGet* StreamSetAttribute "
     "StreamCopyAttributes StreamAttachMemAsync StreamIsCapturing StreamQuery StreamSynchronize "
     "StreamUpdateCaptureDependencies+ ThreadExchangeStreamCaptureMode EventCreate EventDestroy+ "
     "EventElapsedTime+ EventQuery EventRecord EventRecordWithFlags EventSynchronize"},
    // Graphs that are not yet executable, which are read when they become so.
    {kHarmless,
     "GraphCreate GraphClone GraphDestroy GraphDestroyNode GraphDebugDotPrint GraphGet* "
     "GraphNodeGet* GraphNodeFindInClone GraphNodeSetParams GraphAddDependencies+ "
     "GraphRemoveDependencies+ GraphAddChildGraphNode GraphAddEmptyNode GraphAddEvent* "
     "GraphAddHostNode GraphAddKernelNode+ GraphAddMemcpyNode GraphAddMemsetNode "
     "GraphAddMemFreeNode GraphChildGraphNode* GraphEventRecordNode* GraphEventWaitNode* "
     "GraphHostNode* GraphKernelNode* GraphMemAllocNodeGetParams GraphMemFreeNodeGetParams "
     "GraphMemcpyNode* GraphMemsetNode* GraphConditionalHandleCreate GraphExecGetFlags GraphUpload "
     "GraphReleaseUserObject UserObject* DeviceGraphMemTrim DeviceSetGraphMemAttribute"},
});

bool Matches(std::string_view pattern, std::string_view name) {
  const std::string_view stem = pattern.substr(0, pattern.size() - 1);
  if (pattern.ends_with('*')) return name.starts_with(stem);
  if (pattern.ends_with('+')) return name.substr(0, name.find("_v")) == stem;
  return name == pattern;
}

}  // namespace

CallKinds::CallKinds(const Cupti& cupti) : calls_(kMostApiFunctions) {
  std::vector<std::pair<std::string_view, CallKind>> patterns;
  for (const auto& [kind, names] : kListed) {
    for (const std::string_view pattern : Split(names, ' ')) patterns.emplace_back(pattern, kind);
  }
  for (CUpti_CallbackId id = 1; id < calls_.size(); ++id) {
    Call& call = calls_[id];
    if (cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &call.name) != CUPTI_SUCCESS ||
        !call.name || !std::string_view(call.name).starts_with("cu")) {
      continue;
    }
    std::string_view name = call.name + 2;
    call.per_thread_stream = name.ends_with("_ptsz") || name.ends_with("_ptds");
    if (call.per_thread_stream) name.remove_suffix(5);
    const auto listed = std::ranges::find_if(
        patterns, [&](const auto& pattern) { return Matches(pattern.first, name); });
    if (listed != patterns.end()) {
      call.kind = listed->second;
    } else {
      call.kind = name.starts_with("Graph") && !name.starts_with("GraphAdd") &&
                          !name.starts_with("Graphics")
                      ? kUnlistedGraph
                      : kUnlisted;
    }
  }
}

}  // namespace ridge::collector::cuda
