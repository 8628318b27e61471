#include "cuda/counters/graph.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>

#include "base/format.hpp"

namespace ridge::collector::cuda {
namespace {

struct Order {
  std::vector<CUgraphNode> nodes;
  bool has_branches = false;
};

template <typename T>
bool IsZero(const T& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return std::ranges::count(bytes, std::byte{0}) == std::ssize(bytes);
}

// A graph and a plain copy do not read or write pageable memory at the same moment.
bool IsPageable(const Driver& driver, CUmemorytype type, const void* host, CUdeviceptr device) {
  if (type == CU_MEMORYTYPE_ARRAY) return false;
  return !IsGpuAddress(driver,
                       type == CU_MEMORYTYPE_HOST ? reinterpret_cast<uint64_t>(host) : device);
}

// Among the nodes that are ready, the oldest goes first, which restores the order of a capture.
Order InDependencyOrder(const Driver& driver, CUgraph graph) {
  size_t count = 0;
  driver.Check(driver.cuGraphGetNodes(graph, nullptr, &count), "read a graph");
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) driver.Check(driver.cuGraphGetNodes(graph, nodes.data(), &count), "read a graph");
  driver.Check(driver.cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count), "read a graph");
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0) {
    driver.Check(driver.cuGraphGetEdges_v2(graph, from.data(), to.data(), kinds.data(), &count),
                 "read a graph");
  }

  std::map<CUgraphNode, size_t> index;
  for (size_t i = 0; i < nodes.size(); ++i) index[nodes[i]] = i;
  std::vector<std::vector<size_t>> followers(nodes.size());
  std::vector<size_t> waits_for(nodes.size());
  for (size_t edge = 0; edge < from.size(); ++edge) {
    followers[index.at(from[edge])].push_back(index.at(to[edge]));
    ++waits_for[index.at(to[edge])];
  }
  std::set<size_t> ready;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (waits_for[i] == 0) ready.insert(i);
  }
  // An edge of another type lets a kernel start before the one that it follows has ended.
  Order order{.has_branches = !std::ranges::all_of(kinds, IsZero<CUgraphEdgeData>)};
  while (!ready.empty()) {
    order.has_branches = order.has_branches || ready.size() > 1;
    const size_t next = ready.extract(ready.begin()).value();
    order.nodes.push_back(nodes[next]);
    for (const size_t follower : followers[next]) {
      if (--waits_for[follower] == 0) ready.insert(follower);
    }
  }
  return order;
}

}  // namespace

Graph::Graph(const Services& services, Functions& functions, CUcontext context,
             CUgraphExec executable, CUgraph graph)
    : driver_(services.driver) {
  const Order order = InDependencyOrder(driver_, graph);
  has_branches_ = order.has_branches;
  const bool is_for_splitting = services.session.settings.splits_graphs;
  for (CUgraphNode node : order.nodes) {
    CUgraphNodeType type{};
    driver_.Check(driver_.cuGraphNodeGetType(node, &type), "read a graph");
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      AddKernel(services.cupti, functions, context, node);
      if (is_for_splitting && obstacle_.empty()) kernels_.back().attributes = ReadAttributes(node);
    } else if (is_for_splitting) {
      AddOther(node, type);
    }
  }
  constexpr cuuint64_t kHarmlessFlags = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH |
                                        CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD |
                                        CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY;
  cuuint64_t flags = 0;
  driver_.Check(driver_.cuGraphExecGetFlags(executable, &flags), "read a graph");
  if (flags & ~kHarmlessFlags) obstacle_ = "it may be launched from the device";
  if (services.contexts > 1) obstacle_ = "it may span several GPUs or contexts";
  if (services.has_user_objects) obstacle_ = "it may keep user objects alive while it runs";
}

void Graph::AddKernel(const Cupti& cupti, Functions& functions, CUcontext context,
                      CUgraphNode node) {
  CUDA_KERNEL_NODE_PARAMS call{};
  driver_.Check(driver_.cuGraphKernelNodeGetParams(node, &call), "read a graph");
  if (call.ctx && call.ctx != context) {
    obstacle_ = "it may span several GPUs or contexts";
    return;
  }
  if (!call.func) driver_.Check(driver_.cuKernelGetFunction(&call.func, call.kern), "read a graph");
  uint64_t id = 0;
  cupti.Check(cupti.cuptiGetGraphNodeId(node, &id), "read a graph");
  KernelNode kernel{.id = static_cast<uint32_t>(id),
                    .function = call.func,
                    .config = {call.gridDimX, call.gridDimY, call.gridDimZ, call.blockDimX,
                               call.blockDimY, call.blockDimZ, call.sharedMemBytes}};
  kernel.facts = functions.Describe({call.func, kernel.config, call.kernelParams, call.extra});
  kernel.arguments = functions.ArgumentWords();
  kernel.argument_bytes = functions.ArgumentBytes();
  if (kernel.facts.conduct.calls_runtime) obstacle_ = "a kernel may launch work from the device";
  steps_.emplace_back([this, index = kernels_.size()](CUstream on) { return Launch(index, on); });
  kernels_.push_back(std::move(kernel));
}

// Each number is asked for, since the driver may know more attributes than the headers do.
std::vector<CUlaunchAttribute> Graph::ReadAttributes(CUgraphNode node) {
  constexpr int kMostAttributes = 32;
  constexpr std::array kCopied = {CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
                                  CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                  CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                  CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                                  CU_LAUNCH_ATTRIBUTE_PRIORITY,
                                  CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
                                  CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
                                  CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT};
  std::vector<CUlaunchAttribute> attributes;
  for (int number = 1; number < kMostAttributes; ++number) {
    CUlaunchAttribute attribute{.id = static_cast<CUlaunchAttributeID>(number)};
    if (driver_.cuGraphKernelNodeGetAttribute(node, attribute.id, &attribute.value) !=
            CUDA_SUCCESS ||
        IsZero(attribute.value)) {
      continue;
    }
    if (std::ranges::count(kCopied, attribute.id) == 0)
      obstacle_ = Format("a kernel has launch attribute {}, which Ridge does not copy", number);
    attributes.push_back(attribute);
  }
  return attributes;
}

template <typename Parameters>
Parameters Graph::Read(CUresult (*get)(CUgraphNode, Parameters*), CUgraphNode node) const {
  Parameters parameters{};
  driver_.Check(get(node, &parameters), "read a graph");
  return parameters;
}

void Graph::AddOther(CUgraphNode node, CUgraphNodeType type) {
  has_waiting_node_ |= type == CU_GRAPH_NODE_TYPE_HOST || type == CU_GRAPH_NODE_TYPE_WAIT_EVENT;
  if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    const CUDA_MEMCPY3D copy = Read(driver_.cuGraphMemcpyNodeGetParams, node);
    if (IsPageable(driver_, copy.srcMemoryType, copy.srcHost, copy.srcDevice) ||
        IsPageable(driver_, copy.dstMemoryType, copy.dstHost, copy.dstDevice)) {
      obstacle_ = "it copies pageable memory";
    }
    steps_.emplace_back([this, copy](CUstream on) { return driver_.cuMemcpy3DAsync(&copy, on); });
  } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
    const CUDA_MEMSET_NODE_PARAMS fill = Read(driver_.cuGraphMemsetNodeGetParams, node);
    if (fill.height > 1) obstacle_ = "it fills a two-dimensional array";
    steps_.emplace_back([this, fill](CUstream on) {
      if (fill.elementSize == 1)
        return driver_.cuMemsetD8Async(fill.dst, fill.value, fill.width, on);
      if (fill.elementSize == 2)
        return driver_.cuMemsetD16Async(fill.dst, fill.value, fill.width, on);
      return driver_.cuMemsetD32Async(fill.dst, fill.value, fill.width, on);
    });
  } else if (type == CU_GRAPH_NODE_TYPE_HOST) {
    const CUDA_HOST_NODE_PARAMS call = Read(driver_.cuGraphHostNodeGetParams, node);
    steps_.emplace_back(
        [this, call](CUstream on) { return driver_.cuLaunchHostFunc(on, call.fn, call.userData); });
  } else if (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) {
    CUevent event = Read(driver_.cuGraphEventRecordNodeGetEvent, node);
    steps_.emplace_back([this, event](CUstream on) { return driver_.cuEventRecord(event, on); });
  } else if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
    CUevent event = Read(driver_.cuGraphEventWaitNodeGetEvent, node);
    steps_.emplace_back(
        [this, event](CUstream on) { return driver_.cuStreamWaitEvent(on, event, 0); });
  } else if (type != CU_GRAPH_NODE_TYPE_EMPTY) {
    obstacle_ = "it has child graphs, conditions, allocations or semaphores among its nodes";
  }
}

// What a node waits for could be on another branch, which single launches would queue behind it. Or
// it could be up to the calling thread, which blocks once the stream's queue is full.
bool Graph::MayStall(const std::function<bool(const CallFacts&)>& may_wait) const {
  constexpr size_t kSureToFitInQueue = 256;
  if (!has_branches_ && steps_.size() <= kSureToFitInQueue) return false;
  return has_waiting_node_ || std::ranges::any_of(kernels_, may_wait, &KernelNode::facts);
}

// A graph keeps the limit on shared memory that held when it was made; a plain launch does not.
bool Graph::CanLaunchSingly() const {
  return std::ranges::all_of(kernels_, [&](const KernelNode& node) {
    int limit = 0;
    return driver_.cuFuncGetAttribute(&limit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      node.function) == CUDA_SUCCESS &&
           node.config.sharedMemBytes <= static_cast<unsigned>(limit);
  });
}

void Graph::LaunchSingly(CUstream stream) const {
  for (const Step& step : steps_)
    driver_.Check(step(stream), "launch a node of a CUDA graph by itself");
}

CUresult Graph::Launch(size_t kernel, CUstream stream) const {
  KernelNode node = kernels_[kernel];  // The driver's interface takes nothing as const.
  node.config.hStream = stream;
  node.config.attrs = node.attributes.data();
  node.config.numAttrs = node.attributes.size();
  // NOLINTBEGIN(performance-no-int-to-ptr): the driver defines these keys as pointers.
  std::array<void*, 5> extra = {CU_LAUNCH_PARAM_BUFFER_POINTER, node.arguments.data(),
                                CU_LAUNCH_PARAM_BUFFER_SIZE, &node.argument_bytes,
                                CU_LAUNCH_PARAM_END};
  // NOLINTEND(performance-no-int-to-ptr)
  return driver_.cuLaunchKernelEx(&node.config, node.function, nullptr,
                                  node.argument_bytes > 0 ? extra.data() : nullptr);
}

}  // namespace ridge::collector::cuda
