#include "cuda/counters/context.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>
#include <utility>

#include "core/background.hpp"
#include "cuda/api/device_facts.hpp"

namespace ridge::collector::cuda {
namespace {

// What a kill can lose at the end of a burst of launches.
constexpr int64_t kIdleBlockNs = 250'000'000;
constexpr int64_t kIdleCountersNs = 2'000'000'000;

CUdevice CurrentDevice(const Driver& driver) {
  CUdevice device = 0;
  driver.Check(driver.cuCtxGetDevice(&device), "name a context's GPU");
  return device;
}

}  // namespace

Context::Context(Services& services, CUcontext handle)
    : services_(services),
      session_(services.session),
      handle_(handle),
      device_(CurrentDevice(services.driver)),
      functions_(services.driver, services.code, session_.recorder),
      wait_guard_(services, handle),
      timer_(session_, device_, AddressOf(services.driver, device_)),
      profiler_({services.driver, services.cupti, handle,
                 [this]() -> MetricHost& { return FindHost(); }, [this] { SetTracing(false); },
                 [this] { return wait_guard_.AwaitIdle(); }, &timer_,
                 [this] { FlushUntimedWork(); }}),
      sampler_(session_, profiler_) {
  int reaches_host_memory = 0;
  services.driver.cuDeviceGetAttribute(&reaches_host_memory,
                                       CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device_);
  if (reaches_host_memory)
    session_.replay_guard.Forbid("this GPU reaches ordinary host memory, which is not restored");
  if (session_.settings.sampling_cycles > 0) pc_sampler_.emplace(services, handle);
  const std::vector<int32_t>& gpus = session_.settings.gpus;
  if (gpus.empty() || std::ranges::count(gpus, device_) > 0) {
    session_.recorder.AddDevice(DescribeDevice(services.driver, device_));
  }
}

MetricHost& Context::FindHost() {
  const std::string arch = ArchOf(services_.driver, device_);
  if (arch != session_.settings.arch) {
    throw Error("GPU {} is {} and the passes were planned for {}. Profile it with --gpu-id {}",
                device_, arch, session_.settings.arch, device_);
  }
  return services_.HostFor(ChipOf(services_.cupti, device_));
}

void Context::SetTracing(bool on) {
  if (on == tracing_ || IsAlwaysTraced()) return;
  const Cupti& cupti = services_.cupti;
  const auto set = on ? cupti.cuptiActivityEnableContext : cupti.cuptiActivityDisableContext;
  cupti.Check(set(handle_, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), "switch kernel tracing");
  tracing_ = on;
}

// A copy or fill among counted launches may never get its times, and CUPTI then withholds all later
// records. Forcing them out would also take those of unfinished work, so there must be none.
void Context::FlushUntimedWork() {
  const uint64_t transfers = services_.transfers_queued;
  if (services_.contexts == 1 && IsQuiet() && wait_guard_.IsIdle() &&
      services_.transfers_begun == transfers) {
    services_.cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  }
}

void Context::RefreshFunctions() {
  const uint64_t unloaded = services_.unloaded_modules;
  if (std::exchange(unloaded_modules_, unloaded) != unloaded) functions_.Forget();
}

// NOLINTBEGIN(performance-no-int-to-ptr): the driver defines the default streams as pointers.
uint32_t Context::IdOf(CUstream stream) {
  const bool is_per_thread = stream == CU_STREAM_PER_THREAD;
  const std::pair<CUstream, uint64_t> key(stream, services_.destroyed_streams);
  if (std::exchange(last_stream_, key) != key || is_per_thread) {
    if (is_per_thread || stream == CU_STREAM_LEGACY) stream = nullptr;
    services_.cupti.cuptiGetStreamIdEx(stream ? nullptr : handle_, stream, is_per_thread,
                                       &last_stream_id_);
  }
  return last_stream_id_;
}
// NOLINTEND(performance-no-int-to-ptr)

std::optional<Candidate> Context::Select(const CallFacts& facts, std::optional<uint32_t> ranges,
                                         uint32_t correlation) {
  if (facts.kernel->is_collective)
    session_.replay_guard.Forbid("collectives let other GPUs write to the program's memory");
  if (!ranges) return std::nullopt;
  std::optional<Candidate> candidate = session_.selector.Take(*facts.kernel);
  if (!candidate) return std::nullopt;
  candidate->launch.shape = facts.shape;
  candidate->launch.ranges = *ranges;
  candidate->launch.gpu = device_;
  candidate->launch.arguments_hash = facts.hashes.arguments;
  candidate->launch.buffers_hash = facts.hashes.buffers;
  candidate->launch.flow = correlation;
  candidate->launch.site = CallTrace::SiteOfThisCall();
  candidate->transfers = services_.transfers_queued;
  candidate->calls_out = facts.conduct.calls_out;
  return candidate;
}

Context::Treatment Context::BeginKernel(const KernelCall& call, uint32_t correlation,
                                        bool is_graph_node) {
  std::unique_lock lock(mutex_);
  const bool is_open = !finished_ && session_.selector.IsOpen(device_);
  wait_guard_.NoteLaunch(call.config.hStream);
  CallFacts facts;
  std::optional<Candidate> candidate;
  Waiting waiting = Waiting::kPerhaps;
  if (is_open) {
    RefreshFunctions();
    try {
      facts = functions_.Describe(call);
      candidate = Select(facts, session_.selector.TakeRanges(), correlation);
      waiting = session_.settings.RunsLaunchesAlone() ? wait_guard_.Judge(facts) : Waiting::kNo;
    } catch (const Error&) {
      // The handle is bad, and the driver is about to tell the program so.
    }
  }
  if (candidate) {
    if (is_graph_node) candidate->launch.flags |= record::kGraphNode;
    if (candidate->demand != Demand::kTimeOnly)
      candidate->launch.stream = IdOf(call.config.hStream);
    // An earlier run has seen this very launch end by itself.
    if (candidate->demand == Demand::kCount && !session_.settings.targets.empty())
      waiting = Waiting::kNo;
    const Treatment treatment = waiting == Waiting::kNo
                                    ? BeginAlone(*candidate, correlation)
                                    : BeginTrial(*candidate, facts, correlation);
    if (treatment != Treatment::kTraced) {
      lock.release();
      return treatment;
    }
    timer_.BeforeLaunch(*candidate);
  }
  sampler_.Interrupt();
  wait_guard_.NoteQueued(waiting);
  if (!finished_) SetTracing(is_open);
  if (is_open || IsAlwaysTraced())
    services_.launches.Expect({correlation}, std::move(candidate), sampler_);
  ++traced_launches_;
  return Treatment::kTraced;
}

Context::Treatment Context::BeginAlone(Candidate& candidate, uint32_t correlation) {
  const bool is_wanted = Wants(*candidate.kernel, candidate.launch, candidate.demand);
  if (is_wanted) AwaitTracedLaunches();
  if (!IsQuiet()) {
    candidate.demand = Demand::kTimeOnly;
  } else if (pc_sampler_ && is_wanted && wait_guard_.AwaitIdle() &&
             pc_sampler_->BeginLaunch(candidate)) {
    candidate.launch.disturbed = true;
    services_.launches.ExpectUnfinished(correlation, std::move(candidate.launch));
    return Treatment::kSampled;
  }
  if (!sampler_.BeginLaunch(candidate)) return Treatment::kTraced;
  if (!std::exchange(has_counted_, true)) RenewExitHandler();
  counted_since_ns_ = Tracer::Now();
  return Treatment::kCounted;
}

Context::Treatment Context::BeginTrial(Candidate& candidate, const CallFacts& facts,
                                       uint32_t correlation) {
  sampler_.Notice(candidate);
  candidate.launch.uncountable = true;
  if (!Wants(*candidate.kernel, candidate.launch, candidate.demand) ||
      !wait_guard_.AllowsTrial(facts))
    return Treatment::kTraced;
  sampler_.Interrupt();
  AwaitTracedLaunches();
  trial_ = {facts, services_.transfers_queued};
  if (!IsQuiet() || !wait_guard_.AwaitIdle()) return Treatment::kTraced;
  SetTracing(true);
  services_.launches.ExpectUnfinished(correlation, std::move(candidate.launch));
  return Treatment::kOnTrial;
}

void Context::EndTrial(uint32_t correlation, bool succeeded) {
  const bool ended = succeeded && wait_guard_.AwaitTrial(trial_.facts);
  const bool passed = ended && services_.transfers_begun == trial_.transfers_before;
  if (passed) wait_guard_.NotePassed(trial_.facts);
  services_.launches.Amend(correlation, [&](record::Launch& launch) {
    launch.disturbed = !ended;
    launch.uncountable = !passed;
  });
}

bool Context::Wants(const Kernel& kernel, const record::Launch& launch, Demand demand) const {
  if (pc_sampler_) return pc_sampler_->Wants(kernel, launch.shape);
  return sampler_.Wants(launch, demand);
}

bool Context::IsQuiet() const {
  return services_.captures == 0 && services_.waiting_calls == 0 && traced_launches_ == 0;
}

// They take microseconds, unless the GPU's queue is full.
void Context::AwaitTracedLaunches() const {
  for (int round = 0; round < 10 && traced_launches_ > 0; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

// Only the timer sees a graph's kernels.
void Context::YieldToTimer() {
  sampler_.NoticeGraph();
  if (!sampler_.ExpectsMore() && IsQuiet() && wait_guard_.AwaitIdle()) sampler_.Release();
}

Context::Treatment Context::BeginGraph(const Graph* graph, uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  const bool is_open = !finished_ && session_.selector.IsOpen(device_);
  sampler_.Interrupt();
  if (graph && sampler_.HoldsCounters() && !finished_) YieldToTimer();
  wait_guard_.NoteQueued(Waiting::kPerhaps);
  if (!finished_) SetTracing(is_open);
  if (is_open) timer_.NoteWork();
  if (graph && (is_open || IsAlwaysTraced())) {
    const std::optional<uint32_t> ranges = is_open ? session_.selector.TakeRanges() : std::nullopt;
    for (const Graph::KernelNode& node : graph->Kernels()) {
      std::optional<Candidate> candidate = Select(node.facts, ranges, correlation);
      if (candidate) {
        candidate->demand = Demand::kTimeOnly;
        candidate->launch.uncountable |= !session_.settings.splits_graphs ||
                                         !graph->Obstacle().empty() ||
                                         wait_guard_.Judge(node.facts) != Waiting::kNo;
        sampler_.BeginLaunch(*candidate);
        timer_.BeforeLaunch(*candidate);
      }
      services_.launches.Expect({correlation, node.id}, std::move(candidate), sampler_);
    }
  }
  ++traced_launches_;
  return Treatment::kTraced;
}

void Context::EndLaunch(Treatment treatment, uint32_t correlation, bool succeeded) {
  std::unique_lock<std::timed_mutex> lock;
  if (treatment != Treatment::kTraced) lock = {mutex_, std::adopt_lock};
  if (treatment == Treatment::kCounted) {
    // The call lasts as long as the kernel's runs, whose own time is known only later.
    constexpr int64_t kCountingNs = 1'000'000;
    const int64_t run_ns =
        (Tracer::Now() - counted_since_ns_) / static_cast<int64_t>(profiler_.PassesOfBlock());
    services_.holdups.NoteDrained(std::max<int64_t>(0, run_ns - kCountingNs));
    sampler_.EndLaunch(succeeded);
    return;
  }
  if (treatment == Treatment::kSampled) {
    std::vector<record::Samples> samples = pc_sampler_->EndLaunch();
    services_.launches.Amend(correlation,
                             [&](record::Launch& launch) { launch.samples = std::move(samples); });
  } else if (treatment == Treatment::kOnTrial) {
    EndTrial(correlation, succeeded);
  } else {
    --traced_launches_;
  }
  if (!succeeded) services_.launches.Withdraw(correlation);
}

std::shared_ptr<const Graph> Context::ReadGraph(CUgraphExec executable, CUgraph graph) {
  const std::lock_guard lock(mutex_);
  RefreshFunctions();
  return std::make_shared<Graph>(services_, functions_, handle_, executable, graph);
}

bool Context::WantsKernelsOf(const Graph& graph) {
  const std::lock_guard lock(mutex_);
  if (finished_ || services_.captures > 0 || !session_.selector.IsOpen(device_) ||
      !session_.selector.TakeRanges()) {
    return false;
  }
  std::map<const Kernel*, uint64_t> earlier;
  return std::ranges::any_of(graph.Kernels(), [&](const Graph::KernelNode& node) {
    const Kernel& kernel = *node.facts.kernel;
    const std::optional<Demand> demand = session_.selector.Foresee(kernel, earlier[&kernel]++);
    const record::Launch launch{.kernel = kernel.id,
                                .shape = node.facts.shape,
                                .arguments_hash = node.facts.hashes.arguments};
    if (!demand || !Wants(kernel, launch, *demand)) return false;
    return !session_.settings.splits_graphs || wait_guard_.Judge(node.facts) == Waiting::kNo ||
           wait_guard_.AllowsTrial(node.facts);
  });
}

bool Context::MayStall(const Graph& graph) {
  const std::lock_guard lock(mutex_);
  return graph.MayStall(
      [&](const CallFacts& kernel) { return wait_guard_.Judge(kernel) != Waiting::kNo; });
}

bool Context::AwaitIdle() {
  const std::lock_guard lock(mutex_);
  return IsQuiet() && wait_guard_.AwaitIdle();
}

void Context::Interrupt(Waiting waiting) {
  const std::lock_guard lock(mutex_);
  sampler_.Interrupt();
  wait_guard_.NoteQueued(waiting);
}

void Context::Tidy() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || finished_ || !sampler_.HoldsCounters() || !IsQuiet()) return;
  const int64_t idle_ns = sampler_.IdleNanoseconds();
  if (idle_ns <= kIdleBlockNs) return;
  services_.driver.cuCtxSetCurrent(handle_);
  if (sampler_.IsCounting()) sampler_.Drain();
  if ((idle_ns > kIdleCountersNs || !sampler_.ExpectsMore()) && wait_guard_.IsSureToEnd())
    sampler_.Release();
  services_.driver.cuCtxSetCurrent(nullptr);
}

void Context::Finish(Ending ending) {
  // Another thread may be stuck in a counted launch while this one ends the process.
  const std::unique_lock lock = LockOrGiveUp(mutex_);
  if (!lock || std::exchange(finished_, true)) return;
  sampler_.Drain();
  sampler_.ExplainGaps();
  wait_guard_.ExplainGaps();
  if (pc_sampler_) pc_sampler_->Close();
  if (ending == Ending::kContextDestroyed) profiler_.Disable();
  if (ending == Ending::kOtherProfiler) {
    if (sampler_.HoldsCounters() && IsQuiet() && wait_guard_.AwaitIdle()) sampler_.Release();
    SetTracing(true);  // So that switching it off for the process leaves no context special.
  }
}

}  // namespace ridge::collector::cuda
