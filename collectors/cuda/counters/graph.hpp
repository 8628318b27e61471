#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cuda/code/functions.hpp"
#include "cuda/counters/services.hpp"

namespace ridge::collector::cuda {

// A copy of what an executable CUDA graph does. CUPTI cannot count the kernels inside a graph, so
// they are counted by launching its nodes one by one, in an order that its edges allow.
class Graph {
 public:
  struct KernelNode {
    uint32_t id = 0;
    CallFacts facts;
    CUfunction function = nullptr;
    CUlaunchConfig config{};
    std::vector<CUlaunchAttribute> attributes;
    std::vector<uint64_t> arguments;
    size_t argument_bytes = 0;
  };

  // Throws Error.
  Graph(const Services& services, Functions& functions, CUcontext context, CUgraphExec executable,
        CUgraph graph);
  Graph(const Graph&) = delete;  // Its steps refer to it.
  Graph& operator=(const Graph&) = delete;

  // In that order.
  [[nodiscard]] const std::vector<KernelNode>& Kernels() const { return kernels_; }

  // Why launching the nodes singly could change what the graph does; empty if it cannot.
  [[nodiscard]] const std::string& Obstacle() const { return obstacle_; }

  // Whether a node that waits could hold up others which the graph would not have behind it.
  [[nodiscard]] bool MayStall(const std::function<bool(const CallFacts&)>& may_wait) const;
  // Whether the driver would accept each node now.
  [[nodiscard]] bool CanLaunchSingly() const;
  // Throws Error if it does not after all.
  void LaunchSingly(CUstream stream) const;

 private:
  // Queues one node.
  using Step = std::function<CUresult(CUstream)>;

  void AddKernel(const Cupti& cupti, Functions& functions, CUcontext context, CUgraphNode node);
  std::vector<CUlaunchAttribute> ReadAttributes(CUgraphNode node);
  void AddOther(CUgraphNode node, CUgraphNodeType type);
  template <typename Parameters>
  Parameters Read(CUresult (*get)(CUgraphNode, Parameters*), CUgraphNode node) const;
  [[nodiscard]] CUresult Launch(size_t kernel, CUstream stream) const;

  const Driver& driver_;
  std::vector<KernelNode> kernels_;
  std::vector<Step> steps_;
  bool has_branches_ = false;      // Some nodes may run side by side.
  bool has_waiting_node_ = false;  // A host function, or a wait for an event.
  std::string obstacle_;
};

}  // namespace ridge::collector::cuda
