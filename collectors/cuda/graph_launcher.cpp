#include "cuda/graph_launcher.hpp"

#include <utility>

#include "core/background.hpp"

namespace ridge::collector::cuda {
namespace {

thread_local bool is_testing_exchange = false;

}  // namespace

GraphLauncher::GraphLauncher(Services& services, Context& context, CUcontext handle)
    : services_(services), context_(context), handle_(handle) {}

void GraphLauncher::Learn(CUgraphExec executable, CUgraph graph) {
  std::shared_ptr<const Graph> copy;
  try {
    copy = context_.ReadGraph(graph);
  } catch (const Error& error) {
    NoteUncounted(error.what());
  }
  const std::lock_guard lock(mutex_);
  entries_[executable].graph = std::move(copy);
}

void GraphLauncher::Forget(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  entries_.erase(executable);
}

std::optional<Context::Treatment> GraphLauncher::Begin(CUgraphExec& executable, CUstream stream,
                                                       uint32_t correlation) {
  if (is_testing_exchange) {
    executable = empty_graph_;
    return std::nullopt;
  }
  Entry before;
  {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[executable];
    before = std::exchange(entry, {entry.graph, stream});
  }
  const Graph* graph = before.graph.get();
  // CUDA runs a graph's launches in turn even on different streams, which single nodes would not.
  const bool changes_stream = before.last_stream && before.last_stream != stream;
  if (changes_stream && before.was_launched_singly) services_.driver.cuCtxSynchronize();

  if (!graph) {
    NoteUncounted("its nodes were changed one by one, or could not be read");
  } else if (!changes_stream && context_.WantsKernelsOf(*graph)) {
    if (!graph->Obstacle().empty()) {
      NoteUncounted(graph->Obstacle());
    } else if (graph->CanLaunchSingly() && CanExchangeGraphs()) {
      {
        const std::lock_guard lock(mutex_);
        entries_[executable].was_launched_singly = true;
      }
      executable = nullptr;  // If a node fails, so does the program's call.
      graph->LaunchSingly(stream);
      executable = empty_graph_;
      return std::nullopt;
    }
  }
  return context_.BeginGraph(graph, correlation);
}

// No document promises it, and if it failed the graph's work would be done twice. So it is tried
// first on a launch of no graph at all, which succeeds only if the exchange is honoured.
bool GraphLauncher::CanExchangeGraphs() {
  std::call_once(exchange_tested_, [&] {
    const Driver& driver = services_.driver;
    exchange_works_ =
        InBackground([&] {
          CUgraph nothing = nullptr;
          CUgraphExec empty = nullptr;
          if (driver.cuCtxSetCurrent(handle_) != CUDA_SUCCESS ||
              driver.cuGraphCreate(&nothing, 0) != CUDA_SUCCESS ||
              driver.cuGraphInstantiateWithFlags(&empty, nothing, 0) != CUDA_SUCCESS) {
            return false;
          }
          empty_graph_ = empty;
          is_testing_exchange = true;
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver defines it as a pointer.
          return driver.cuGraphLaunch(nullptr, CU_STREAM_PER_THREAD) == CUDA_SUCCESS;
        }).get();
    if (!exchange_works_) NoteUncounted("this driver does not let Ridge stand in for its launch");
  });
  return exchange_works_;
}

void GraphLauncher::NoteUncounted(std::string_view reason) {
  services_.session.recorder.AddNote(
      "graph_not_counted",
      Format("The kernels of a CUDA graph were timed but not counted: {}.", reason));
}

}  // namespace ridge::collector::cuda
