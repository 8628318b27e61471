#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "cuda/counters/context.hpp"
#include "cuda/counters/graph.hpp"
#include "cuda/counters/services.hpp"

namespace ridge::collector::cuda {

// Follows the executable graphs of one context. With --split-graphs, it launches their nodes singly
// while their kernels need counting. A callback cannot cancel the program's own launch of the
// graph, but the driver reads the call's arguments after it, so the graph is exchanged for an empty
// one.
class GraphLauncher {
 public:
  GraphLauncher(Services& services, Context& context, CUcontext handle);

  // `executable` was made or updated from `graph` while this context was current.
  void Learn(CUgraphExec executable, CUgraph graph, bool is_update);
  // It was changed or used in a way that the copy does not follow. That is for good, since some
  // changes, such as disabling a node, outlast an update.
  void Distrust(CUgraphExec executable);
  void DistrustAll();
  void Forget(CUgraphExec executable);

  // CUDA runs a graph's launches in turn, even on different streams. Before each, this has `stream`
  // wait for the nodes that stood in for an earlier one.
  void KeepOrder(CUgraphExec executable, CUstream stream);
  // For the start of a launch of `executable`, which may be replaced. Returns nothing if it was.
  std::optional<Context::Treatment> Begin(CUgraphExec& executable, CUstream stream,
                                          uint32_t correlation);

 private:
  struct Entry {
    std::shared_ptr<const Graph> graph;  // Null if it is distrusted.
    CUevent singles_done = nullptr;
  };

  Entry Find(CUgraphExec executable);
  void OfferSplitting(const Graph* graph);
  bool MaySplit(const Graph& graph);
  void Split(CUgraphExec& executable, const Graph& graph, CUstream stream);
  bool CanExchangeGraphs();
  void NoteUncounted(std::string_view reason);

  Services& services_;
  Context& context_;
  CUcontext handle_;

  std::mutex mutex_;
  std::map<CUgraphExec, Entry> entries_;

  std::atomic<bool> has_offered_splitting_ = false;
  std::once_flag exchange_tested_;
  bool exchange_works_ = false;
  std::atomic<CUgraphExec> empty_graph_ = nullptr;
};

}  // namespace ridge::collector::cuda
