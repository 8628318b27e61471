#include "rocm/counters/launch_counting.hpp"

#include <algorithm>
#include <utility>

namespace ridge::collector::rocm {
namespace {

// Counting is switched before a launch's kernel is known, so the launch that turns it on again is
// itself missed. It therefore stays on until this many have had no need of it.
constexpr uint64_t kPatience = 256;

}  // namespace

LaunchCounting::LaunchCounting(Session& session, const Sdk& sdk, const std::vector<GpuAgent>& gpus)
    : session_(session), watch_(session.TakeWatch()) {
  for (const record::Target& target : session.settings.targets) {
    targets_to_come_ += target.numbers.size();
  }
  for (const auto& [agent, device] : gpus)
    gpus_.try_emplace(agent.id, session, sdk, agent.id, device);
}

CountingSwitch::Need LaunchCounting::NeedOfCounting() {
  using Need = CountingSwitch::Need;
  const std::lock_guard lock(mutex_);
  // A pause is how users keep kernels that wait from being serialised.
  const auto is_open = [&](const auto& gpu) {
    return session_.selector.IsOpen(gpu.second.Number());
  };
  if (std::ranges::none_of(gpus_, is_open)) return Need::kOffUrgently;
  const record::Settings& settings = session_.settings;
  const bool is_needed =
      settings.targets.empty() ? unwanted_in_a_row_ < kPatience : targets_to_come_ > 0;
  return is_needed ? Need::kOn : Need::kOff;
}

// Most kernels are never launched, and never reach the selector.
Kernel& LaunchCounting::KernelOf(uint64_t kernel_id, const KernelSymbol& symbol) {
  Kernel*& kernel = kernels_[kernel_id];
  if (kernel) return *kernel;
  kernel = &session_.selector.KernelOf(symbol.name, symbol.code_hash);
  if (kernel->selected && symbol.code_object != 0) {
    session_.code_keeper.Keep(symbol.code_object, symbol.name);
  }
  return *kernel;
}

std::optional<Candidate> LaunchCounting::Select(const abi::DispatchInfo& dispatch,
                                                const KernelSymbol* symbol, const Gpu& gpu) {
  if (!session_.selector.IsOpen(gpu.Number())) return std::nullopt;
  if (!symbol) {
    session_.recorder.AddNote("unknown_kernels",
                              "Launches of kernels without a name are left out.");
    return std::nullopt;
  }
  Kernel& kernel = KernelOf(dispatch.kernel_id, *symbol);
  const std::optional<uint32_t> ranges = session_.selector.TakeRanges();
  if (!ranges) return std::nullopt;
  std::optional<Candidate> candidate = session_.selector.Take(kernel);
  if (!candidate) return std::nullopt;
  candidate->launch.shape = session_.recorder.InternShape(symbol->ShapeOf(dispatch));
  candidate->launch.ranges = *ranges;
  candidate->launch.gpu = gpu.Number();
  candidate->launch.stream = dispatch.queue_id;
  return candidate;
}

std::optional<LaunchCounting::Taken> LaunchCounting::Take(const abi::DispatchInfo& dispatch,
                                                          const KernelSymbol* symbol,
                                                          bool can_count, bool is_collective) {
  const std::lock_guard lock(mutex_);
  Gpu& gpu = gpus_.at(dispatch.agent_id);
  std::optional<Candidate> candidate = Select(dispatch, symbol, gpu);
  if (!candidate) return std::nullopt;
  if (candidate->demand == Demand::kCount && targets_to_come_ > 0) --targets_to_come_;
  if (is_collective) {
    candidate->demand = Demand::kTimeOnly;
    candidate->launch.uncountable = true;
  }
  const bool is_wanted = gpu.Observe(*candidate);
  unwanted_in_a_row_ = is_wanted ? 0 : unwanted_in_a_row_ + 1;
  std::optional<Gpu::Choice> choice;
  if (can_count && is_wanted) choice = gpu.Choose();
  candidate->launch.disturbed = choice.has_value();
  return Taken{std::move(candidate->launch), candidate->kernel, &gpu, choice};
}

void LaunchCounting::Record(Taken taken, const record::Event& event,
                            std::optional<std::span<const abi::CounterRecord>> counters) {
  record::Launch& launch = taken.launch;
  launch.start_ns = event.begin_ns;
  launch.duration_ns = event.duration_ns;
  launch.flow = event.flow;
  launch.flags = event.flags;
  const std::lock_guard lock(mutex_);
  if (counters) {
    taken.gpu->AddReading(launch, *taken.choice, *counters);
  } else if (taken.choice) {
    session_.recorder.AddNote("counters_discarded", "The counters of some launches never came.");
  } else if (launch.duration_ns > 0) {
    taken.gpu->AddTime(launch);
  }
  session_.recorder.AddLaunch(std::move(launch));
}

void LaunchCounting::NoteUnfinished() {
  session_.recorder.AddNote("unfinished_launches",
                            "Launches that failed or outlasted the program are left out.");
}

void LaunchCounting::Watch(uint64_t dispatch_id, const Kernel* kernel) {
  if (std::exchange(watched_dispatch_, dispatch_id) == dispatch_id) return;
  if (kernel) watch_.kernel.Set(kernel->name);
  watch_.since_ns = kernel ? Tracer::Now() : 0;
}

}  // namespace ridge::collector::rocm
