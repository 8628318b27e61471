#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "cuda/context.hpp"
#include "cuda/graph.hpp"
#include "cuda/services.hpp"

namespace ridge::collector::cuda {

// Follows the executable graphs of one context, and launches their nodes singly while their kernels
// need counting. A callback cannot cancel the program's own launch of the graph, but the driver
// reads the call's arguments after it, so the graph is exchanged for an empty one.
class GraphLauncher {
 public:
  GraphLauncher(Services& services, Context& context, CUcontext handle);

  // `executable` was made from, or updated to, `graph`.
  void Learn(CUgraphExec executable, CUgraph graph);
  // It was destroyed, or changed in a way that the copy does not follow.
  void Forget(CUgraphExec executable);

  // For the start of a launch of `executable`, which may be replaced. Returns nothing if it was.
  std::optional<Context::Treatment> Begin(CUgraphExec& executable, CUstream stream,
                                          uint32_t correlation);

 private:
  struct Entry {
    std::shared_ptr<const Graph> graph;
    std::optional<CUstream> last_stream;
    bool was_launched_singly = false;
  };

  bool CanExchangeGraphs();
  void NoteUncounted(std::string_view reason);

  Services& services_;
  Context& context_;
  CUcontext handle_;

  std::mutex mutex_;
  std::map<CUgraphExec, Entry> entries_;

  std::once_flag exchange_tested_;
  bool exchange_works_ = false;
  std::atomic<CUgraphExec> empty_graph_ = nullptr;
};

}  // namespace ridge::collector::cuda
