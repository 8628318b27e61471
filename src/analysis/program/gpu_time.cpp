#include "analysis/program/gpu_time.hpp"

#include <algorithm>

#include "store/timeline/call_sites.hpp"

namespace ridge::timeline {
namespace {

// A framework takes up to this long from one launch to the next; more is other work.
constexpr int64_t kLongestLaunchGapNs = 200'000;
// From the end of a launch call until a GPU with nothing else to do starts the work.
constexpr int64_t kLaunchLatencyNs = 10'000;
constexpr size_t kGapsKept = 10;

// Moves up to `wanted_ns` out of `from_ns`, and returns how much that was.
int64_t TakeUpTo(int64_t wanted_ns, int64_t& from_ns) {
  const int64_t taken_ns = std::clamp<int64_t>(wanted_ns, 0, from_ns);
  from_ns -= taken_ns;
  return taken_ns;
}

}  // namespace

void GpuTimeSweep::History::CountLaunch(const UseTimes& uses) {
  constexpr size_t kLongestHistory = 160;
  if ((launches++ & (stride - 1)) != 0) return;
  if (entries.size() == kLongestHistory) {
    for (size_t i = 0; i < kLongestHistory / 2; ++i) entries[i] = entries[2 * i];
    entries.resize(kLongestHistory / 2);
    stride *= 2;
  }
  entries.push_back(uses);
}

UseTimes GpuTimeSweep::Gpu::MainPhaseUses() const {
  // A few undisturbed launches may lie close together, and leave out the gaps between the others.
  const History& history = 2 * undisturbed.launches < all.launches ? all : undisturbed;
  if (history.entries.empty()) return {};
  const size_t margin = history.Margin();
  UseTimes phase = margin == 0 ? uses : history.entries[history.entries.size() - margin];
  phase -= history.entries[margin];
  return phase;
}

MainPhase GpuTimeSweep::Gpu::MainPhaseLaps() const {
  const auto& [entries, launches, stride] = undisturbed;
  MainPhase phase{.all_launches = launches};
  for (size_t i = undisturbed.Margin(); i < entries.size() - undisturbed.Margin(); ++i) {
    const UseTimes& end = i + 1 < entries.size() ? entries[i + 1] : uses;
    phase.laps_ns.push_back(end.Total() - entries[i].Total());
  }
  phase.launches = phase.laps_ns.size() * stride;
  return phase;
}

void GpuTimeSweep::AddGpu(int32_t gpu) {
  if (std::ranges::count(gpus_, gpu, &Gpu::id) == 0) gpus_.push_back({gpu});
}

// Whatever is under way began by now, so each activity covers the time from now to its end.
void GpuTimeSweep::Advance(int64_t to_ns) {
  if (to_ns <= now_ns_) return;
  for (Gpu& gpu : gpus_) {
    int64_t at_ns = now_ns_;
    const auto pass = [&](int64_t until_ns) {
      const int64_t step_ns = std::clamp(until_ns, at_ns, to_ns) - at_ns;
      at_ns += step_ns;
      return step_ns;
    };
    pass(disturbed_until_ns_);
    gpu.uses.Add(Use::kKernels, pass(gpu.kernels_until_ns));
    const int64_t exposed_ns = pass(gpu.collectives_until_ns);
    gpu.uses.Add(Use::kKernels, exposed_ns);
    gpu.uses.exposed_communication_ns += static_cast<double>(exposed_ns);
    gpu.uses.Add(Use::kCopies, pass(gpu.copies_until_ns));
    pass(pause_until_ns_);
    if (gpu.idle.Total() == 0) gpu.idle.begin_ns = at_ns;
    gpu.idle.in_waits_ns += pass(waits_until_ns_);
    gpu.idle.in_calls_ns += pass(calls_until_ns_);
    gpu.idle.elsewhere_ns += pass(to_ns);
  }
  now_ns_ = to_ns;
}

UseTimes GpuTimeSweep::Explain(const Gpu& gpu, const Event& next,
                               const std::optional<Window>& call) const {
  Idle idle = gpu.idle;
  UseTimes causes;
  const auto all_is = [&](Use use) {
    causes.Add(use, idle.Total());
    return causes;
  };
  if (!gpu.has_worked) return all_is(Use::kStartAndEnd);
  if (calls_until_ns_ == 0 || facts_.omits_gpu_work) return all_is(Use::kUnknown);
  if (call && call->end_ns < idle.begin_ns - kLaunchLatencyNs) return all_is(Use::kQueued);

  // The driver stages such a copy inside the call, before or after the GPU's part.
  int64_t staging_ns = std::max<int64_t>(0, gpu.pageable_call_until_ns - idle.begin_ns);
  if (call && (next.flags & kPageable)) {
    staging_ns += std::max<int64_t>(
        0, std::min(call->end_ns, now_ns_) - std::max(call->begin_ns, idle.begin_ns));
  }
  const int64_t staged_in_waits_ns = TakeUpTo(staging_ns, idle.in_waits_ns);
  causes.Add(Use::kPageableCopy,
             staged_in_waits_ns + TakeUpTo(staging_ns - staged_in_waits_ns, idle.in_calls_ns));

  if (idle.Total() <= kLongestLaunchGapNs) {
    return all_is(gpu.idle.in_waits_ns > 0 ? Use::kSync : Use::kLaunchBound);
  }
  causes.Add(Use::kSync, idle.in_waits_ns);
  causes.Add(Use::kApiCalls, idle.in_calls_ns);
  causes.Add(Use::kHostCode, idle.elsewhere_ns);
  return causes;
}

void GpuTimeSweep::NoteGap(const Gpu& gpu, uint32_t site, const UseTimes& causes) {
  const int64_t duration_ns = gpu.idle.Total();
  if (gaps_.size() == kGapsKept && duration_ns <= gaps_.back().duration_ns) return;
  const Event* innermost = nullptr;
  for (const Event& slice : long_slices_) {
    const int64_t shared_ns =
        std::min(slice.End(), now_ns_) - std::max(slice.begin_ns, gpu.idle.begin_ns);
    if (shared_ns < duration_ns / 2) continue;
    if (!innermost || slice.duration_ns < innermost->duration_ns) innermost = &slice;
  }
  gaps_.insert(std::ranges::upper_bound(gaps_, duration_ns, std::greater(), &Gap::duration_ns),
               {.rank = tables_.Processes()[process_].rank,
                .gpu = gpu.id,
                .begin_ns = gpu.idle.begin_ns - facts_.span.begin_ns,
                .duration_ns = duration_ns,
                .cause = static_cast<Use>(std::ranges::max_element(causes.ns) - causes.ns.begin()),
                .during = innermost ? tables_.Names()[innermost->name] : "",
                .stack = tables_.NamesOfStack(site),
                .line = LineOf(tables_, site)});
  if (gaps_.size() > kGapsKept) gaps_.pop_back();
}

int64_t GpuTimeSweep::AddWork(const Event& work, int32_t gpu_id, const std::optional<Window>& call,
                              uint32_t site) {
  Advance(work.begin_ns);
  Gpu& gpu = *std::ranges::find(gpus_, gpu_id, &Gpu::id);
  const int64_t gap_ns = gpu.has_worked ? gpu.idle.Total() : 0;
  if (gpu.idle.Total() > 0) {
    const UseTimes causes = Explain(gpu, work, call);
    gpu.uses += causes;
    if (gpu.has_worked) NoteGap(gpu, site, causes);
    gpu.idle = {};
  }
  gpu.has_worked = true;
  gpu.all.CountLaunch(gpu.uses);
  if (work.begin_ns >= disturbed_until_ns_) gpu.undisturbed.CountLaunch(gpu.uses);
  int64_t& until_ns = work.kind != EventKind::kKernel ? gpu.copies_until_ns
                      : collectives_.Has(work.name)   ? gpu.collectives_until_ns
                                                      : gpu.kernels_until_ns;
  until_ns = std::max(until_ns, work.End());
  if (call && (work.flags & kPageable)) gpu.pageable_call_until_ns = call->end_ns;
  return gap_ns;
}

void GpuTimeSweep::RememberLongSlice(const Event& slice) {
  constexpr size_t kMostRemembered = 256;
  if (slice.duration_ns < kLongestLaunchGapNs / 2) return;
  long_slices_.push_back(slice);
  if (long_slices_.size() < kMostRemembered) return;
  int64_t oldest_ns = now_ns_;
  for (const Gpu& gpu : gpus_) {
    if (gpu.has_worked && gpu.idle.Total() > 0) oldest_ns = std::min(oldest_ns, gpu.idle.begin_ns);
  }
  std::erase_if(long_slices_, [&](const Event& other) { return other.End() < oldest_ns; });
  std::ranges::sort(long_slices_, std::greater(), &Event::duration_ns);
  long_slices_.resize(std::min(long_slices_.size(), kMostRemembered / 2));
}

void GpuTimeSweep::AddHostSlice(const Event& slice) {
  if (gpus_.empty()) return;
  Advance(slice.begin_ns);
  if (slice.kind == EventKind::kPause) {
    pause_until_ns_ = std::max(pause_until_ns_, slice.End());
    return;
  }
  if (slice.kind == EventKind::kWait) waits_until_ns_ = std::max(waits_until_ns_, slice.End());
  if (IsApiCall(slice.kind)) calls_until_ns_ = std::max(calls_until_ns_, slice.End());
  RememberLongSlice(slice);
}

void GpuTimeSweep::AddDisturbance(const Window& stretch) {
  Advance(stretch.begin_ns);
  disturbed_until_ns_ = std::max(disturbed_until_ns_, stretch.end_ns);
}

void GpuTimeSweep::Finish(int64_t end_ns, Summary& summary) {
  Advance(end_ns);
  for (Gpu& gpu : gpus_) {
    if (gpu.undisturbed.launches == 0 && gpu.MainPhaseUses().Total() == 0) continue;
    summary.main_phase_uses += gpu.MainPhaseUses();
    MainPhase main_phase = gpu.MainPhaseLaps();
    gpu.uses.Add(Use::kStartAndEnd, gpu.idle.Total());
    summary.gpus.push_back(
        {tables_.Processes()[process_], gpu.id, gpu.uses, std::move(main_phase)});
    summary.gpu_uses += gpu.uses;
  }
  summary.gaps.insert(summary.gaps.end(), gaps_.begin(), gaps_.end());
  std::ranges::stable_sort(summary.gaps, std::greater(), &Gap::duration_ns);
  summary.gaps.resize(std::min(summary.gaps.size(), kGapsKept));
}

}  // namespace ridge::timeline
