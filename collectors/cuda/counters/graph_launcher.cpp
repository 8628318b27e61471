#include "cuda/counters/graph_launcher.hpp"

#include <utility>

#include "core/background.hpp"

namespace ridge::collector::cuda {
namespace {

thread_local bool is_testing_exchange = false;

}  // namespace

GraphLauncher::GraphLauncher(Services& services, Context& context, CUcontext handle)
    : services_(services), context_(context), handle_(handle) {}

void GraphLauncher::Learn(CUgraphExec executable, CUgraph graph, bool is_update) {
  if (is_update && !Find(executable).graph) return;
  std::shared_ptr<const Graph> copy;
  try {
    copy = context_.ReadGraph(executable, graph);
  } catch (const Error& error) {
    NoteUncounted(error.what());
  }
  const std::lock_guard lock(mutex_);
  entries_[executable].graph = std::move(copy);
}

void GraphLauncher::Distrust(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = entries_.find(executable); entry != entries_.end())
    entry->second.graph.reset();
}

void GraphLauncher::DistrustAll() {
  const std::lock_guard lock(mutex_);
  for (auto& [executable, entry] : entries_) entry.graph.reset();
}

void GraphLauncher::Forget(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.extract(executable);
  if (entry && entry.mapped().singles_done)
    services_.driver.cuEventDestroy(entry.mapped().singles_done);
}

GraphLauncher::Entry GraphLauncher::Find(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(executable);
  return entry == entries_.end() ? Entry() : entry->second;
}

void GraphLauncher::KeepOrder(CUgraphExec executable, CUstream stream) {
  CUevent event = Find(executable).singles_done;
  if (event) services_.driver.cuStreamWaitEvent(stream, event, 0);
}

std::optional<Context::Treatment> GraphLauncher::Begin(CUgraphExec& executable, CUstream stream,
                                                       uint32_t correlation) {
  if (is_testing_exchange) {
    executable = empty_graph_;
    return std::nullopt;
  }
  const std::shared_ptr<const Graph> graph = Find(executable).graph;
  if (!services_.session.settings.splits_graphs) {
    OfferSplitting(graph.get());
  } else if (!graph) {
    NoteUncounted("it was changed node by node or under another context, or could not be read");
  } else if (context_.WantsKernelsOf(*graph) && MaySplit(*graph)) {
    const int64_t begin_ns = Tracer::Now();
    Split(executable, *graph, stream);
    services_.holdups.AddSerialised(begin_ns);
    return std::nullopt;
  }
  return context_.BeginGraph(graph.get(), correlation);
}

void GraphLauncher::OfferSplitting(const Graph* graph) {
  if (has_offered_splitting_ || !graph || !context_.WantsKernelsOf(*graph)) return;
  has_offered_splitting_ = true;
  NoteUncounted("graphs are left whole unless you profile with --split-graphs");
}

// On an idle GPU, the graph's earlier launches have ended.
bool GraphLauncher::MaySplit(const Graph& graph) {
  std::string_view obstacle = graph.Obstacle();
  if (obstacle.empty() && context_.MayStall(graph))
    obstacle = "a node that may wait runs beside, or ahead of, other work";
  if (obstacle.empty() && !graph.CanLaunchSingly())
    obstacle = "a kernel's limit on shared memory was lowered after it was made";
  if (!obstacle.empty()) NoteUncounted(obstacle);
  return obstacle.empty() && context_.AwaitIdle() && CanExchangeGraphs();
}

void GraphLauncher::Split(CUgraphExec& executable, const Graph& graph, CUstream stream) {
  const Driver& driver = services_.driver;
  CUevent done = Find(executable).singles_done;
  if (!done) {
    driver.Check(driver.cuEventCreate(&done, CU_EVENT_DISABLE_TIMING), "make an event");
    const std::lock_guard lock(mutex_);
    entries_[executable].singles_done = done;
  }
  executable = nullptr;  // If a node fails, so does the program's call.
  graph.LaunchSingly(stream);
  driver.Check(driver.cuEventRecord(done, stream), "record an event");
  executable = empty_graph_;
}

// No document promises it, and if it failed the graph's work would be done twice. So it is tried
// first on a launch of no graph at all, which succeeds only if the exchange is honoured.
bool GraphLauncher::CanExchangeGraphs() {
  std::call_once(exchange_tested_, [&] {
    const Driver& driver = services_.driver;
    exchange_works_ =
        InBackground([&] {
          const OwnCalls own;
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
  Session& session = services_.session;
  session.recorder.AddNote(
      "graph_not_counted",
      Format("The kernels of a CUDA graph were {} but not counted: {}.",
             session.settings.timer_passes.empty() ? "timed" : "timed and sampled", reason));
}

}  // namespace ridge::collector::cuda
