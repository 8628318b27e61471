#include "cuda/graph.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace ridge::collector::cuda {
namespace {

struct Order {
  std::vector<CUgraphNode> nodes;
  bool has_branches = false;  // Some nodes may run side by side.
};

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
  Order order;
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

Graph::Graph(const Driver& driver, const Cupti& cupti, Functions& functions, CUcontext context,
             CUgraph graph)
    : driver_(driver) {
  const Order order = InDependencyOrder(driver, graph);
  for (CUgraphNode node : order.nodes) {
    CUgraphNodeType type{};
    driver.Check(driver.cuGraphNodeGetType(node, &type), "read a graph");
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      AddKernel(cupti, functions, context, node);
    } else {
      AddOther(node, type);
    }
  }
  if (order.has_branches &&
      std::ranges::any_of(steps_, [&](const Step& step) { return MayWait(step); })) {
    obstacle_ = "a collective, excluded kernel, host function or wait runs beside other work";
  }
}

void Graph::AddKernel(const Cupti& cupti, Functions& functions, CUcontext context,
                      CUgraphNode node) {
  CUDA_KERNEL_NODE_PARAMS call{};
  driver_.Check(driver_.cuGraphKernelNodeGetParams(node, &call), "read a graph");
  if (call.ctx && call.ctx != context) {
    obstacle_ = "it spans several GPUs or contexts";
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

  const auto read = [&](CUlaunchAttributeID which) {
    CUlaunchAttribute attribute{.id = which};
    driver_.cuGraphKernelNodeGetAttribute(node, which, &attribute.value);
    return attribute;
  };
  if (const auto cooperative = read(CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
      cooperative.value.cooperative) {
    kernel.attributes.push_back(cooperative);
  }
  if (const auto cluster = read(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
      cluster.value.clusterDim.x) {
    kernel.attributes.push_back(cluster);
  }
  if (read(CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE)
          .value.deviceUpdatableKernelNode.deviceUpdatable) {
    obstacle_ = "kernels may change its nodes";
  }
  steps_.emplace_back(kernels_.size());
  kernels_.push_back(std::move(kernel));
}

template <typename Parameters>
Parameters Graph::Read(CUresult (*get)(CUgraphNode, Parameters*), CUgraphNode node) const {
  Parameters parameters{};
  driver_.Check(get(node, &parameters), "read a graph");
  return parameters;
}

void Graph::AddOther(CUgraphNode node, CUgraphNodeType type) {
  if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    steps_.emplace_back(Read(driver_.cuGraphMemcpyNodeGetParams, node));
  } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
    const CUDA_MEMSET_NODE_PARAMS fill = Read(driver_.cuGraphMemsetNodeGetParams, node);
    if (fill.height > 1) obstacle_ = "it fills a two-dimensional array";
    steps_.emplace_back(fill);
  } else if (type == CU_GRAPH_NODE_TYPE_HOST) {
    steps_.emplace_back(Read(driver_.cuGraphHostNodeGetParams, node));
  } else if (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) {
    steps_.emplace_back(EventRecord{Read(driver_.cuGraphEventRecordNodeGetEvent, node)});
  } else if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
    steps_.emplace_back(EventWait{Read(driver_.cuGraphEventWaitNodeGetEvent, node)});
  } else if (type != CU_GRAPH_NODE_TYPE_EMPTY) {
    obstacle_ = "it has child graphs, conditions, allocations or semaphores among its nodes";
  }
}

// What it waits for could be on another branch, which single launches would queue behind it.
bool Graph::MayWait(const Step& step) const {
  if (const size_t* index = std::get_if<size_t>(&step)) {
    const Kernel& kernel = *kernels_[*index].facts.kernel;
    return kernel.is_collective || kernel.is_excluded;
  }
  return std::holds_alternative<CUDA_HOST_NODE_PARAMS>(step) ||
         std::holds_alternative<EventWait>(step);
}

// A graph keeps the limit on shared memory that held when it was made; a plain launch does not.
bool Graph::CanLaunchSingly() const {
  return obstacle_.empty() && std::ranges::all_of(kernels_, [&](const KernelNode& node) {
           int limit = 0;
           return driver_.cuFuncGetAttribute(&limit,
                                             CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                             node.function) == CUDA_SUCCESS &&
                  node.config.sharedMemBytes <= static_cast<unsigned>(limit);
         });
}

void Graph::LaunchSingly(CUstream stream) const {
  for (const Step& step : steps_) {
    driver_.Check(std::visit([&](const auto& what) { return Launch(what, stream); }, step),
                  "launch a node of a CUDA graph by itself");
  }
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

CUresult Graph::Launch(const CUDA_MEMCPY3D& copy, CUstream stream) const {
  return driver_.cuMemcpy3DAsync(&copy, stream);
}

CUresult Graph::Launch(const CUDA_MEMSET_NODE_PARAMS& fill, CUstream stream) const {
  if (fill.elementSize == 1)
    return driver_.cuMemsetD8Async(fill.dst, fill.value, fill.width, stream);
  if (fill.elementSize == 2) {
    return driver_.cuMemsetD16Async(fill.dst, fill.value, fill.width, stream);
  }
  return driver_.cuMemsetD32Async(fill.dst, fill.value, fill.width, stream);
}

CUresult Graph::Launch(const CUDA_HOST_NODE_PARAMS& call, CUstream stream) const {
  return driver_.cuLaunchHostFunc(stream, call.fn, call.userData);
}

CUresult Graph::Launch(EventRecord record, CUstream stream) const {
  return driver_.cuEventRecord(record.event, stream);
}

CUresult Graph::Launch(EventWait wait, CUstream stream) const {
  return driver_.cuStreamWaitEvent(stream, wait.event, 0);
}

}  // namespace ridge::collector::cuda
