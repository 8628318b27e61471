#include "rocm/launches.hpp"

#include <algorithm>
#include <utility>

#include "rocm/agents.hpp"

namespace ridge::collector::rocm {
namespace {

// Counting is switched before a launch's kernel is known, so the launch that turns it on again is
// itself missed. It therefore stays on until this many have had no need of it.
constexpr uint64_t kPatience = 256;

}  // namespace

Launches::Launches(Session& session, const Sdk& sdk, KernelSymbols& symbols)
    : session_(session),
      symbols_(symbols),
      watch_(session.status->watches[session.status->watchers++ % session.status->watches.size()]) {
  uint64_t now_ns = 0;
  sdk.Check(sdk.get_timestamp(&now_ns), "read its clock");
  clock_offset_ns_ = Tracer::Now() - static_cast<int64_t>(now_ns);
  for (const record::Target& target : session.settings.targets) {
    targets_to_come_ += target.numbers.size();
  }
  for (auto& [agent, device] : FindGpus(sdk, session.settings.devices)) {
    gpus_.try_emplace(agent.id, session, sdk, agent.id, std::move(device));
  }
}

CountingSwitch::Need Launches::NeedOfCounting() {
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
Kernel& Launches::KernelOf(uint64_t kernel_id, const KernelSymbol& symbol) {
  Kernel*& kernel = kernels_[kernel_id];
  if (kernel) return *kernel;
  kernel = &session_.selector.KernelOf(symbol.name, {.hash = symbol.code_hash});
  if (kernel->selected && symbol.code_object != 0) {
    session_.code_keeper.Keep(symbol.code_object, symbol.name);
  }
  return *kernel;
}

std::optional<Candidate> Launches::Select(const abi::DispatchInfo& dispatch, const Gpu& gpu) {
  if (!session_.selector.IsOpen(gpu.Number())) return std::nullopt;
  const std::shared_ptr<const KernelSymbol> symbol = symbols_.Find(dispatch.kernel_id);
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
  return candidate;
}

void Launches::Enqueue(const abi::DispatchInfo& dispatch, bool can_count, bool is_collective) {
  const std::lock_guard lock(mutex_);
  Gpu& gpu = gpus_.at(dispatch.agent_id);
  std::optional<Candidate> candidate = Select(dispatch, gpu);
  if (!candidate) return;
  if (candidate->demand == Demand::kCount && targets_to_come_ > 0) --targets_to_come_;
  if (is_collective) {
    candidate->demand = Demand::kTimeOnly;
    candidate->launch.uncountable = true;
  }
  const PassSet wanted = gpu.Observe(*candidate);
  unwanted_in_a_row_ = wanted.any() ? 0 : unwanted_in_a_row_ + 1;
  std::optional<Gpu::Choice> choice;
  if (can_count && wanted.any()) choice = gpu.Choose(candidate->launch, wanted);
  candidate->launch.disturbed = choice.has_value();
  pending_[dispatch.dispatch_id] = {std::move(candidate->launch), candidate->kernel, &gpu, choice};
}

abi::Id Launches::ConfigFor(uint64_t dispatch_id) {
  const std::lock_guard lock(mutex_);
  const auto found = pending_.find(dispatch_id);
  return found != pending_.end() && found->second.choice ? found->second.choice->config : 0;
}

void Launches::SetTimes(record::Launch& launch, uint64_t start_ns, uint64_t end_ns) {
  const bool is_timed = start_ns != 0 && end_ns > start_ns;
  launch.start_ns = is_timed ? static_cast<int64_t>(start_ns) + clock_offset_ns_ : Tracer::Now();
  launch.duration_ns = is_timed ? end_ns - start_ns : 0;
}

void Launches::Complete(const abi::TracedDispatch& dispatch) {
  const std::lock_guard lock(mutex_);
  const auto found = pending_.find(dispatch.dispatch_info.dispatch_id);
  if (found == pending_.end()) return;
  Pending& pending = found->second;
  SetTimes(pending.launch, dispatch.start_timestamp, dispatch.end_timestamp);
  if (pending.choice) return;
  if (pending.launch.duration_ns > 0) pending.gpu->AddTime(pending.launch);
  session_.recorder.AddLaunch(std::move(pending.launch));
  pending_.erase(found);
}

void Launches::AddCounters(const abi::CountedDispatch& dispatch,
                           std::span<const abi::CounterRecord> records) {
  const std::lock_guard lock(mutex_);
  const auto found = pending_.find(dispatch.dispatch_info.dispatch_id);
  if (found == pending_.end() || !found->second.choice) return;
  Pending& pending = found->second;
  SetTimes(pending.launch, dispatch.start_timestamp, dispatch.end_timestamp);
  pending.gpu->AddReading(pending.launch, pending.choice->pass, records);
  session_.recorder.AddLaunch(std::move(pending.launch));
  pending_.erase(found);
}

void Launches::Watch(bool is_serialised) {
  const std::lock_guard lock(mutex_);
  const auto oldest = std::ranges::find_if(
      pending_, [](const auto& entry) { return entry.second.launch.duration_ns == 0; });
  const uint64_t dispatch_id = is_serialised && oldest != pending_.end() ? oldest->first : 0;
  if (std::exchange(watched_dispatch_, dispatch_id) == dispatch_id) return;
  if (dispatch_id != 0) watch_.kernel.Set(oldest->second.kernel->name);
  watch_.since_ns = dispatch_id != 0 ? record::SteadyNanoseconds() : 0;
}

void Launches::Finish() {
  const std::lock_guard lock(mutex_);
  for (auto& [dispatch_id, pending] : pending_) {
    if (pending.launch.duration_ns == 0) {
      session_.recorder.AddNote("unfinished_launches",
                                "Launches that failed or outlasted the program are left out.");
    } else {
      session_.recorder.AddNote("counters_discarded", "The counters of some launches never came.");
      session_.recorder.AddLaunch(std::move(pending.launch));
    }
  }
  pending_.clear();
  watch_.since_ns = 0;
}

}  // namespace ridge::collector::rocm
