#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include <cudaProfiler.h>
#include <dlfcn.h>

#include "gpu.hpp"

namespace scripted {
namespace {

// Two, with the same alignment.
std::array<uint64_t, 32> buffer{};
std::atomic<uint64_t> work_done = 0;
Graph* capture = nullptr;
CUgraphExec latest_executable = nullptr;

// Programs need not destroy their graphs, and this driver never does.
Graph* NewGraph() {
  static auto* const all = new std::list<Graph>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return &all->emplace_back();
}

std::atomic<uint32_t> last_correlation = 0;
thread_local int depth = 0;
thread_local uint32_t shared_correlation = 0;  // Calls that a call makes share its own.

template <typename Parameters, typename Body>
CUresult Call(CUpti_CallbackId id, Parameters parameters, Body body,
              CUpti_CallbackDomain domain = CUPTI_CB_DOMAIN_DRIVER_API) {
  if (depth++ == 0) shared_correlation = ++last_correlation;
  const uint32_t correlation = shared_correlation;
  CUresult result = CUDA_SUCCESS;
  uint64_t kept = 0;
  CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER,
                          .functionParams = &parameters,
                          .functionReturnValue = &result,
                          .context = reinterpret_cast<CUcontext>(&buffer),
                          .correlationData = &kept,
                          .correlationId = correlation};
  CallBack(domain, id, &data);
  result = body(parameters, correlation);
  data.callbackSite = CUPTI_API_EXIT;
  CallBack(domain, id, &data);
  --depth;
  return result;
}

CUresult Announce(CUpti_CallbackId id) {
  return Call(id, 0, [](int, uint32_t) { return CUDA_SUCCESS; });
}

void Run(const Node& node, uint32_t correlation, bool in_graph) {
  const uint64_t work = node.arguments.size + *node.arguments.buffer;
  work_done += work;
  if (node.kernel->name.starts_with("spin")) QueueWait();
  if (node.kernel->name != "host_node") Observe(node, work, correlation, in_graph);
}

void AnnounceNode(CUpti_CallbackId id, Node node, Node original = {}) {
  CUpti_GraphData graph{.node = reinterpret_cast<CUgraphNode>(&node),
                        .originalNode = reinterpret_cast<CUgraphNode>(&original)};
  const CUpti_ResourceData data{.resourceDescriptor = &graph};
  CallBack(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

CUresult Launch(const cuLaunchKernelEx_params& call, uint32_t correlation) {
  Node node{.kernel = reinterpret_cast<Kernel*>(call.f),
            .blocks = static_cast<int32_t>(call.config->gridDimX)};
  if (node.kernel->name == "refused") return CUDA_ERROR_INVALID_VALUE;
  auto* bytes = reinterpret_cast<char*>(&node.arguments);
  for (size_t i = 0; call.kernelParams && i < 3; ++i)
    std::memcpy(bytes + 8 * i, call.kernelParams[i], 8);
  if (call.extra) std::memcpy(bytes, call.extra[1], sizeof(Arguments));
  if (!capture) {
    Run(node, correlation, false);
  } else {
    node.id = capture->size();
    capture->push_back(node);
    AnnounceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, node);
  }
  return CUDA_SUCCESS;
}

template <typename T, typename Value>
CUresult Answer(T* where, Value value) {
  *where = value;
  return CUDA_SUCCESS;
}

void CallBoth(CUpti_CallbackId runtime, CUpti_CallbackId driver,
              const std::function<void(uint32_t correlation)>& body) {
  const auto inner = [&](int, uint32_t correlation) {
    body(correlation);
    return CUDA_SUCCESS;
  };
  Call(
      runtime, 0, [&](int, uint32_t) { return Call(driver, 0, inner); },
      CUPTI_CB_DOMAIN_RUNTIME_API);
}

void Copy(CUpti_ActivityMemcpyKind direction, CUpti_ActivityMemoryKind from,
          CUpti_ActivityMemoryKind to, uint64_t bytes) {
  const CUpti_ActivityMemcpy5 copy{.copyKind = static_cast<uint8_t>(direction),
                                   .srcKind = static_cast<uint8_t>(from),
                                   .dstKind = static_cast<uint8_t>(to),
                                   .bytes = bytes};
  CallBoth(CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020, CUPTI_DRIVER_TRACE_CBID_cuMemcpy,
           [&](uint32_t correlation) { TraceCopy(copy, correlation); });
}

Graph& GraphOf(void* handle) { return *static_cast<Graph*>(handle); }

}  // namespace

uint64_t* Buffer(size_t which) { return &buffer.at(16 * which); }
uint64_t WorkDone() { return work_done; }
bool IsCapturing() { return capture != nullptr; }

bool IsSetTo(const char* mode) {
  const char* setting = std::getenv("SCRIPTED_GPU");
  return setting && std::strcmp(setting, mode) == 0;
}

void LoadModule(const std::string& cubin) {
  CUpti_ModuleResourceData module{.cubinSize = cubin.size(), .pCubin = cubin.data()};
  const CUpti_ResourceData data{.resourceDescriptor = &module};
  CallBack(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &data);
}

void CallDriver(const std::string& name, CUmemLocation location) {
  const CUmemAllocationProp memory{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = location};
  const CUmemPoolProps pool{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = location};
  const CUmemAccessDesc access{.location = location};
  const auto call = [&](auto parameters) {
    Call(IdOfCall(name), parameters, [&](auto&, uint32_t) {
      if (name.starts_with("cuStreamWaitValue") || name == "cuLaunchHostFunc") QueueWait();
      return CUDA_SUCCESS;
    });
  };
  if (name == "cuMemCreate") return call(cuMemCreate_params{.prop = &memory});
  if (name == "cuMemPoolCreate") return call(cuMemPoolCreate_params{.poolProps = &pool});
  if (name == "cuMemSetAccess") return call(cuMemSetAccess_params{.desc = &access, .count = 1});
  call(
      cuGraphExecUpdate_v2_params{latest_executable, reinterpret_cast<CUgraph>(latest_executable)});
}

void AddContext() {
  const CUpti_ResourceData context{};
  CallBack(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &context);
}

// A block's address is its size.
void CallRuntime(const std::string& verb, uint64_t bytes) {
  if (verb == "upload") {
    Copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
         CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, bytes);
  } else if (verb == "download") {
    Copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
         CUPTI_ACTIVITY_MEMORY_KIND_PINNED, bytes);
  } else if (verb == "fill") {
    CallBoth(CUPTI_RUNTIME_TRACE_CBID_cudaMemset_v3020, CUPTI_DRIVER_TRACE_CBID_cuMemsetD8_v2,
             [&](uint32_t correlation) { TraceFill(bytes, correlation); });
  } else if (verb == "malloc") {
    CallBoth(CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020, CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2,
             [&](uint32_t correlation) {
               TraceMemory(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, bytes, correlation);
             });
  } else if (verb == "free") {
    CallBoth(CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020, CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2,
             [&](uint32_t correlation) {
               TraceMemory(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, bytes, correlation);
             });
  } else if (verb == "sync") {
    CallBoth(CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020,
             CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, [](uint32_t) { AwaitIdle(); });
  } else if (verb == "which") {
    CallBoth(CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020, CUPTI_DRIVER_TRACE_CBID_cuCtxGetDevice,
             [](uint32_t) {});
  }
}

}  // namespace scripted

using namespace scripted;

CUresult cuInit(unsigned) {
  if (IsSetTo("none")) return CUDA_ERROR_NO_DEVICE;
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  if (void* library = path ? dlopen(path, RTLD_NOW) : nullptr) {
    reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  }
  AddContext();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  const std::map<CUdevice_attribute, int> facts = {
      {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, PciDomain()},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, IsSetTo("hmm")},
      {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0x4f},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2'619'000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120}};
  return Answer(value, facts.contains(which) ? facts.at(which) : 0);
}

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  std::strncpy(name, "NVIDIA H100 80GB HBM3", length);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) { return Answer(device, 0); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return Answer(count, 1); }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) { return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return Answer(bytes, size_t{80} << 30); }
CUresult cuDriverGetVersion(int* version) { return Answer(version, 13000); }
CUresult cuGetErrorString(CUresult, const char** text) { return Answer(text, "no device"); }
CUresult cuMemGetInfo(size_t* free, size_t* total) { return Answer(free, *total = 1 << 30); }
CUresult cuProfilerStart() { return Announce(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart); }
CUresult cuProfilerStop() { return Announce(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop); }

CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute*, void** data, CUdeviceptr address) {
  return Answer(static_cast<unsigned*>(data[0]),
                address - reinterpret_cast<CUdeviceptr>(&buffer) < sizeof buffer);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) {
  return Answer(value, which == CU_FUNC_ATTRIBUTE_NUM_REGS ? 40 : 0);
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return Answer(name, reinterpret_cast<Kernel*>(function)->name.c_str());
}

CUresult cuFuncGetParamInfo(CUfunction, size_t index, size_t* offset, size_t* size) {
  return index < 3 ? Answer(offset, index * (*size = 8)) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void** extra) {
  return Call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
              cuLaunchKernelEx_params{config, function, arguments, extra}, Launch);
}

CUresult cuStreamGetCtx(CUstream, CUcontext* context) {
  return Answer(context, reinterpret_cast<CUcontext>(&buffer));
}

CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus* status) {
  return Answer(status, capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuStreamBeginCapture(CUstream, CUstreamCaptureMode) {
  return Call(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, 0,
              [](int, uint32_t) { return Answer(&capture, NewGraph()); });
}

CUresult cuStreamEndCapture(CUstream, CUgraph* graph) {
  *graph = reinterpret_cast<CUgraph>(std::exchange(capture, nullptr));
  return Announce(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture);
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) {
  return Answer(graph, reinterpret_cast<CUgraph>(NewGraph()));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  latest_executable = *executable = reinterpret_cast<CUgraphExec>(graph);
  return Call(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
              cuGraphInstantiateWithFlags_params{executable, graph}, [&](auto&, uint32_t) {
                for (const Node& original : GraphOf(graph)) {
                  Node node = original;
                  node.is_executables = true;
                  AnnounceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, node);
                  AnnounceNode(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, node, original);
                }
                return CUDA_SUCCESS;
              });
}

// SCRIPTED_GPU=stubborn is a driver that does not read the arguments again after the callback.
CUresult cuGraphLaunch(CUgraphExec given, CUstream stream) {
  return Call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, cuGraphLaunch_params{given, stream},
              [&](const cuGraphLaunch_params& call, uint32_t correlation) {
                CUgraphExec graph = IsSetTo("stubborn") ? given : call.hGraph;
                if (!graph) return CUDA_ERROR_INVALID_VALUE;
                for (const Node& node : GraphOf(graph)) Run(node, correlation, true);
                return CUDA_SUCCESS;
              });
}

// Listed last to first, so that only the edges give the order.
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  Graph& chain = GraphOf(graph);
  for (size_t i = 0; nodes && i < chain.size(); ++i) {
    nodes[i] = reinterpret_cast<CUgraphNode>(&chain[chain.size() - 1 - i]);
  }
  return Answer(count, chain.size());
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData*,
                            size_t* count) {
  Graph& chain = GraphOf(graph);
  for (size_t i = 1; from && i < chain.size(); ++i) {
    from[i - 1] = reinterpret_cast<CUgraphNode>(&chain[i - 1]);
    to[i - 1] = reinterpret_cast<CUgraphNode>(&chain[i]);
  }
  return Answer(count, chain.empty() ? 0 : chain.size() - 1);
}

CUresult cuGraphNodeGetType(CUgraphNode handle, CUgraphNodeType* type) {
  const std::string& name = reinterpret_cast<Node*>(handle)->kernel->name;
  if (name == "host_node") return Answer(type, CU_GRAPH_NODE_TYPE_HOST);
  return Answer(type, name == "child_node" ? CU_GRAPH_NODE_TYPE_GRAPH : CU_GRAPH_NODE_TYPE_KERNEL);
}

CUresult cuGraphHostNodeGetParams(CUgraphNode handle, CUDA_HOST_NODE_PARAMS* call) {
  const auto work = [](void* node) { work_done += static_cast<Node*>(node)->arguments.size; };
  return Answer(call, CUDA_HOST_NODE_PARAMS{work, handle});
}

CUresult cuLaunchHostFunc(CUstream, CUhostFn function, void* data) {
  function(data);
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS* call) {
  Node& node = *reinterpret_cast<Node*>(handle);
  node.pointers = {&node.arguments.buffer, &node.arguments.size, &node.arguments.seed};
  *call = {reinterpret_cast<CUfunction>(node.kernel), 8, 1, 1, 128, 1, 1, 0, node.pointers.data()};
  return CUDA_SUCCESS;
}

// A kernel named "odd" has an attribute that no header knows.
CUresult cuGraphKernelNodeGetAttribute(CUgraphNode handle, CUkernelNodeAttrID which,
                                       CUkernelNodeAttrValue* value) {
  constexpr int kUnknown = 30;
  value->priority = which == kUnknown && reinterpret_cast<Node*>(handle)->kernel->name == "odd";
  return CUDA_SUCCESS;
}

CUresult cuGraphExecGetFlags(CUgraphExec, cuuint64_t* flags) {
  return Answer(flags, IsSetTo("device-launch") ? CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH : 0);
}

// No script leads to these; the on-GPU tests cover them.
CUresult cuKernelGetFunction(CUfunction*, CUkernel) { std::abort(); }
CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode, CUevent*) { std::abort(); }
CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode, CUevent*) { std::abort(); }
CUresult cuGraphMemcpyNodeGetParams(CUgraphNode, CUDA_MEMCPY3D*) { std::abort(); }
CUresult cuGraphMemsetNodeGetParams(CUgraphNode, CUDA_MEMSET_NODE_PARAMS*) { std::abort(); }
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D*, CUstream) { std::abort(); }
CUresult cuMemsetD8Async(CUdeviceptr, unsigned char, size_t, CUstream) { std::abort(); }
CUresult cuMemsetD16Async(CUdeviceptr, unsigned short, size_t, CUstream) { std::abort(); }
CUresult cuMemsetD32Async(CUdeviceptr, unsigned, size_t, CUstream) { std::abort(); }
