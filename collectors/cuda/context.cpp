#include "cuda/context.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>
#include <utility>

#include "core/background.hpp"
#include "cuda/device_facts.hpp"

namespace ridge::collector::cuda {
namespace {

// What a kill can lose at the end of a burst of launches.
constexpr int64_t kIdleBlockNs = 250'000'000;
constexpr int64_t kIdleCountersNs = 2'000'000'000;

}  // namespace

Context::Context(Services& services, CUcontext handle)
    : services_(services),
      session_(services.session),
      handle_(handle),
      functions_(services.driver, services.code, session_.recorder),
      profiler_({services.driver, services.cupti, handle,
                 [this]() -> MetricHost& { return FindHost(); }, [this] { SetTracing(false); }}),
      sampler_(session_, profiler_) {
  services.driver.Check(services.driver.cuCtxGetDevice(&device_), "name a context's GPU");
  services.driver.cuDeviceGetAttribute(&reaches_host_memory_,
                                       CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device_);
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
  services_.trace.SetEnabled(handle_, on);
  tracing_ = on;
}

void Context::RefreshFunctions() {
  const uint64_t unloaded = services_.unloaded_modules;
  if (std::exchange(unloaded_modules_, unloaded) != unloaded) functions_.Forget();
}

std::optional<Candidate> Context::Select(const CallFacts& facts, std::optional<uint32_t> ranges) {
  if (facts.kernel->is_collective) session_.replay_guard.NoteSharing();
  has_waiting_kernels_ |= facts.kernel->is_collective || facts.kernel->is_excluded;
  if (!ranges) return std::nullopt;
  std::optional<Candidate> candidate = session_.selector.Take(*facts.kernel);
  if (!candidate) return std::nullopt;
  candidate->launch.shape = facts.shape;
  candidate->launch.ranges = *ranges;
  candidate->launch.gpu = device_;
  candidate->launch.arguments_hash = facts.hashes.arguments;
  candidate->launch.buffers_hash = facts.hashes.buffers;
  candidate->takes_unsaved_memory = facts.hashes.has_host_address && reaches_host_memory_;
  return candidate;
}

void Context::Trace(KernelTrace::Tag tag, std::optional<Candidate> candidate) {
  services_.trace.Expect(
      tag, candidate ? std::optional(std::move(candidate->launch)) : std::nullopt, sampler_);
}

Context::Treatment Context::BeginKernel(const KernelCall& call, uint32_t correlation) {
  std::unique_lock lock(mutex_);
  const bool is_open = !finished_ && session_.selector.IsOpen(device_);
  std::optional<Candidate> candidate;
  if (is_open) {
    RefreshFunctions();
    try {
      candidate = Select(functions_.Describe(call), session_.selector.TakeRanges());
    } catch (const Error&) {
      // The handle is bad, and the driver is about to tell the program so.
    }
  }
  if (candidate && BeginSampling(*candidate, correlation)) {
    lock.release();
    return Treatment::kSampled;
  }
  if (candidate) {
    if (sampler_.Wants(WorkKey::Of(candidate->launch), candidate->demand)) AwaitTracedLaunches();
    if (services_.captures > 0 || traced_launches_ > 0) candidate->demand = Demand::kTimeOnly;
    if (sampler_.BeginLaunch(*candidate)) {
      if (!std::exchange(has_counted_, true)) services_.on_cupti_loaded();
      lock.release();
      return Treatment::kCounted;
    }
  }
  sampler_.Interrupt();
  if (!finished_) SetTracing(is_open);
  if (is_open || IsAlwaysTraced()) Trace({correlation}, std::move(candidate));
  ++traced_launches_;
  return Treatment::kTraced;
}

bool Context::BeginSampling(Candidate& candidate, uint32_t correlation) {
  if (!pc_sampler_) return false;
  pc_sampler_->Observe(*candidate.kernel);
  if (!pc_sampler_->Wants(*candidate.kernel, candidate.launch.shape)) return false;
  AwaitTracedLaunches();
  if (services_.captures > 0 || traced_launches_ > 0) return false;
  if (!pc_sampler_->BeginLaunch(candidate)) return false;
  candidate.launch.disturbed = true;
  services_.trace.ExpectSampled(correlation, std::move(candidate.launch));
  return true;
}

// They take microseconds, unless the GPU's queue is full.
void Context::AwaitTracedLaunches() const {
  for (int round = 0; round < 10 && traced_launches_ > 0; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

Context::Treatment Context::BeginGraph(const Graph* graph, uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  const bool is_open = !finished_ && session_.selector.IsOpen(device_);
  sampler_.Interrupt();
  if (!finished_) SetTracing(is_open);
  if (graph && (is_open || IsAlwaysTraced())) {
    const std::optional<uint32_t> ranges = is_open ? session_.selector.TakeRanges() : std::nullopt;
    for (const Graph::KernelNode& node : graph->Kernels()) {
      std::optional<Candidate> candidate = Select(node.facts, ranges);
      if (candidate) {
        candidate->demand = Demand::kTimeOnly;
        candidate->launch.uncountable |= !graph->Obstacle().empty();
        sampler_.BeginLaunch(*candidate);
      }
      Trace({correlation, node.id}, std::move(candidate));
    }
  }
  ++traced_launches_;
  return Treatment::kTraced;
}

void Context::EndLaunch(Treatment treatment, uint32_t correlation, bool succeeded) {
  if (treatment == Treatment::kCounted) {
    const std::lock_guard lock(mutex_, std::adopt_lock);
    sampler_.EndLaunch(succeeded);
    return;
  }
  if (treatment == Treatment::kSampled && pc_sampler_) {
    const std::lock_guard lock(mutex_, std::adopt_lock);
    services_.trace.AddSamples(correlation, pc_sampler_->EndLaunch());
  } else {
    --traced_launches_;
  }
  if (!succeeded) services_.trace.Withdraw(correlation);
}

std::shared_ptr<const Graph> Context::ReadGraph(CUgraph graph) {
  const std::lock_guard lock(mutex_);
  RefreshFunctions();
  return std::make_shared<Graph>(services_.driver, services_.cupti, functions_, handle_, graph);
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
    if (pc_sampler_) return demand && pc_sampler_->Wants(kernel, node.facts.shape);
    const record::Launch launch{.kernel = kernel.id,
                                .shape = node.facts.shape,
                                .arguments_hash = node.facts.hashes.arguments};
    return demand && sampler_.Wants(WorkKey::Of(launch), *demand) &&
           (demand == Demand::kCount || session_.budget.AllowsRotation());
  });
}

void Context::Interrupt() {
  const std::lock_guard lock(mutex_);
  sampler_.Interrupt();
}

void Context::Tidy() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || finished_ || !sampler_.HoldsCounters()) return;
  if (services_.captures > 0 || traced_launches_ > 0) return;
  const int64_t idle_ns = sampler_.IdleNanoseconds();
  if (idle_ns > kIdleBlockNs && sampler_.IsCounting()) {
    services_.driver.cuCtxSetCurrent(handle_);
    sampler_.Drain();
    services_.driver.cuCtxSetCurrent(nullptr);
  }
  // Releasing waits for the GPU, and holds up the launch that a waiting kernel may need.
  if (idle_ns > kIdleCountersNs && !has_waiting_kernels_) sampler_.Release();
}

void Context::Finish(Ending ending) {
  // Another thread may be stuck in a counted launch while this one ends the process.
  const std::unique_lock lock = LockOrGiveUp(mutex_);
  if (!lock || std::exchange(finished_, true)) return;
  sampler_.Drain();
  if (pc_sampler_) pc_sampler_->Close();
  if (ending == Ending::kContextDestroyed) profiler_.Disable();
  if (ending == Ending::kOtherProfiler) {
    sampler_.Release();
    SetTracing(true);  // So that switching it off for the process leaves no context special.
  }
}

}  // namespace ridge::collector::cuda
