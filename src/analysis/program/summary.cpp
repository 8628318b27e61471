#include "analysis/program/summary.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "analysis/program/cpu_times.hpp"
#include "analysis/program/disturbances.hpp"
#include "analysis/program/gpu_time.hpp"
#include "analysis/program/kernel_lines.hpp"
#include "analysis/program/range_times.hpp"
#include "analysis/program/step_finder.hpp"
#include "analysis/program/step_work.hpp"
#include "analysis/program/summary_lists.hpp"
#include "store/timeline/launch_tracker.hpp"

namespace ridge::timeline {
namespace {

bool Takes(const std::vector<int32_t>& chosen, int32_t id) {
  return chosen.empty() || std::ranges::count(chosen, id) > 0;
}

template <typename T>
std::vector<T> Named(const Tables& tables, const std::unordered_map<uint32_t, T>& by_name) {
  std::vector<T> totals;
  for (const auto& [name, total] : by_name) totals.emplace_back(total).name = tables.Names()[name];
  KeepGreatest(totals, [](const T& total) { return std::tie(total.total_ns, total.name); });
  return totals;
}

// The time that at least one of them covers.
int64_t LengthOfUnion(std::vector<Window> stretches) {
  std::ranges::sort(stretches, {}, &Window::begin_ns);
  int64_t length_ns = 0;
  int64_t until_ns = 0;
  for (const Window& stretch : stretches) {
    length_ns += std::max<int64_t>(0, stretch.end_ns - std::max(until_ns, stretch.begin_ns));
    until_ns = std::max(until_ns, stretch.end_ns);
  }
  return length_ns;
}

class Summarizer {
 public:
  Summarizer(const Timeline& timeline, const SummaryScope& scope)
      : timeline_(timeline),
        tables_(timeline.GetTables()),
        scope_(scope),
        processes_(tables_.Processes().size()),
        summary_{.facts = timeline.GetFacts(), .window = scope.window} {
    for (const Track& track : tables_.Tracks()) {
      const bool is_queue = track.kind == TrackKind::kQueue;
      bool is_taken = Takes(scope.ranks, tables_.Processes()[track.process].rank) &&
                      (!IsOfGpu(track) || Takes(scope.gpus, track.gpu));
      if (is_taken && is_queue && !Takes(scope.streams, StreamOf(track))) {
        is_taken = false;
        summary_.facts.omits_gpu_work = true;
      }
      tracks_.push_back({track.process, track.gpu, is_taken, is_queue});
      if (is_taken && is_queue) processes_[track.process].gpus.push_back(track.gpu);
    }
  }

  void Add(const Event& event) {
    const TrackFacts& track = tracks_[event.track];
    if (!track.is_taken) return;
    if (event.begin_ns < scope_.window.begin_ns || event.End() > scope_.window.end_ns)
      return AddCut(event);
    ++summary_.event_count;
    ProcessState& process = processes_[track.process];
    if (!process.sweep) Begin(track.process, event.begin_ns);
    process.span.end_ns = std::max(process.span.end_ns, event.End());
    Release(event.begin_ns, process);
    if (IsGpuWork(event.kind)) {
      if (track.is_queue) AddGpuWork(event, track.gpu, process);
    } else if (event.kind == EventKind::kPause && (event.flags & kDisturbed)) {
      Disturb({event.begin_ns, event.End()}, process);
    } else {
      AddHostEvent(event, track, process);
    }
  }

  Summary Finish() {
    FinishProcesses();
    summary_.copies = Named(tables_, copies_);
    summary_.calls = Named(tables_, calls_);
    ranges_.Finish(timeline_, launches_.Stacks(), summary_);
    summary_.steps ? AddOtherThreadsToSteps(*summary_.steps) : InferSteps();
    cpu_.Finish(summary_);
    summary_.kernel_lines = lines_.Finish(tables_);
    for (const auto& [number, values] : counters_) {
      const Track& track = tables_.Tracks()[number];
      summary_.counters.push_back({tables_.Processes()[track.process], tables_.TrackLabel(number),
                                   track.unit, values.first, values.second});
    }
    KeepGreatest(summary_.counters, &CounterRange::max);
    return std::move(summary_);
  }

 private:
  struct TrackFacts {
    uint32_t process = 0;
    int32_t gpu = 0;
    bool is_taken = false;
    bool is_queue = false;
  };
  struct ProcessState {
    std::vector<int32_t> gpus;
    std::optional<GpuTimeSweep> sweep;
    Window span;
    std::vector<Window> pauses;
    Disturbances disturbances;
    std::map<int32_t, StepFinder> steps;  // By GPU.
    int64_t work_until_ns = 0;
    bool was_counting = false;  // Its last GPU work ran under the counters.
  };

  // Whether the stretches that counting disturbed are on the timeline.
  [[nodiscard]] bool HasMarks() const {
    return summary_.facts.has_counters || summary_.facts.keeps_marks;
  }

  void AddCut(Event event) {
    const int64_t end_ns = std::min(event.End(), scope_.window.end_ns);
    event.begin_ns = std::max(event.begin_ns, scope_.window.begin_ns);
    event.duration_ns = end_ns - event.begin_ns;
    event.flags |= kUnfinished;
    if (event.duration_ns > 0) Add(event);
  }

  void Begin(uint32_t number, int64_t begin_ns) {
    ProcessState& process = processes_[number];
    // A window that lies inside the recording counts whole, however little happens in it.
    const Window& all = summary_.facts.span;
    process.span = {scope_.window.begin_ns > all.begin_ns ? scope_.window.begin_ns : begin_ns,
                    scope_.window.end_ns < all.end_ns ? scope_.window.end_ns : begin_ns};
    process.sweep.emplace(tables_, summary_.facts, collectives_, number, process.span.begin_ns);
    for (const int32_t gpu : process.gpus) process.sweep->AddGpu(gpu);
  }

  void AddToSteps(const Event& work, int32_t gpu, ProcessState& process) {
    // Each takes some MB, and the ranks of a job run the same loop.
    constexpr size_t kMostStepFinders = 16;
    auto finder = process.steps.find(gpu);
    if (finder == process.steps.end()) {
      omits_steps_ |= step_finders_ == kMostStepFinders;
      if (omits_steps_ || summary_.facts.omits_gpu_work) return;
      ++step_finders_;
      finder = process.steps.try_emplace(gpu, work.track, scope_.lists_turns).first;
      finder->second.AddBreak({work.begin_ns, process.disturbances.UntilNs()});
    }
    finder->second.Add(work);
  }

  // A range has only the work of its own thread, but a step has that of the whole process.
  void AddOtherThreadsToSteps(Steps& steps) const {
    const std::vector<uint32_t>& own = ranges_.StepTracks();
    const auto is_thread = [&](uint32_t i) {
      return tables_.Tracks()[i].kind == TrackKind::kThread;
    };
    if (!std::ranges::all_of(own, is_thread) || std::ranges::includes(own, launching_threads_))
      return;
    const auto counts = [&](const Event& work) {
      const TrackFacts& track = tracks_[work.track];
      return track.is_taken && !processes_[track.process].disturbances.Covers(work.begin_ns);
    };
    steps.range.gpu_ns = GpuTimeOfSteps(timeline_, steps, scope_.window, counts);
  }

  void InferSteps() {
    RangeSum all;
    std::vector<Event> turns;
    for (ProcessState& process : processes_) {
      // Its other GPUs run the same loop, out of step.
      StepFinder::Found main;
      for (auto& [gpu, finder] : process.steps) {
        StepFinder::Found found = finder.Finish();
        all.gpu_ns += std::exchange(found.sum.gpu_ns, 0);
        if (found.Weight() > main.Weight()) main = std::move(found);
      }
      all.Absorb(main.sum);
      turns.insert(turns.end(), main.turns.begin(), main.turns.end());
    }
    if (all.whole_count == 0) return;
    summary_.steps = all.ToSteps("", summary_.facts.span.begin_ns);
    summary_.steps->are_inferred = true;
    summary_.steps->are_partial = omits_steps_;
    summary_.steps->turns = std::move(turns);
  }

  static void Disturb(const Window& stretch, ProcessState& process) {
    process.disturbances.Add(stretch);
    process.sweep->AddDisturbance(stretch);
    for (auto& [gpu, finder] : process.steps) finder.AddBreak(stretch);
  }

  // A timeline that was made of dispatches has no stretches marked. There, all the time from the
  // last undisturbed launch to the next may have gone on counting.
  void InferDisturbance(const Event& work, ProcessState& process) const {
    const bool is_counted = work.flags & kDisturbed;
    if (!HasMarks() && (is_counted || process.was_counting)) {
      const int64_t from_ns = std::max(process.work_until_ns, process.span.begin_ns);
      if (from_ns < work.begin_ns) Disturb({from_ns, work.begin_ns}, process);
    }
    if (is_counted) Disturb({work.begin_ns, work.End() + (work.duration_ns == 0)}, process);
    process.was_counting = is_counted;
    process.work_until_ns = std::max(process.work_until_ns, work.End());
  }

  void AddGpuWork(const Event& work, int32_t gpu, ProcessState& process) {
    InferDisturbance(work, process);
    const LaunchTracker::Launch launch = launches_.LaunchOf(work);
    const int64_t gap_ns = process.sweep->AddWork(work, gpu, launch.call, launch.site);
    if (work.kind == EventKind::kKernel) lines_.Add(work);
    if (scope_.take_gap) scope_.take_gap(work, gap_ns);
    AddToSteps(work, gpu, process);
    if (work.begin_ns < process.disturbances.UntilNs()) {
      if (work.kind != EventKind::kKernel) return;
      ++summary_.disturbed_launches;
      summary_.disturbed_work_ns += static_cast<double>(work.duration_ns);
      return;
    }
    ranges_.AddGpuWork(work, launch.ranges);
    if (launch.thread != 0) launching_threads_.insert(launch.thread - 1);
    if (work.kind == EventKind::kKernel) return;
    CopyTotal& copies = copies_[work.name];
    AddTo(copies, work);
    copies.bytes += work.value;
    if (work.flags & kPageable) copies.pageable_ns += static_cast<double>(work.duration_ns);
  }

  void AddHostEvent(const Event& event, const TrackFacts& track, ProcessState& process) {
    const bool is_in_no_total =
        event.kind == EventKind::kRange && (!IsNamedRange(event) || launches_.IsRecursive(event));
    launches_.Add(event);
    // A pool's threads wait for conditions all the time, whatever the program is doing.
    const bool explains_gaps =
        event.kind != EventKind::kConditionWait && event.kind != EventKind::kOffCpu;
    if (IsSlice(event.kind) && explains_gaps && !track.is_queue) process.sweep->AddHostSlice(event);
    if (is_in_no_total) return;

    const bool is_timed = event.kind != EventKind::kCounter && event.kind != EventKind::kPause;
    if (!HasMarks() || !is_timed) {
      AddToTotals(event, track.process);
    } else if (event.End() >= process.disturbances.UntilNs()) {
      process.disturbances.Hold(event);
    }
  }

  // A range keeps its undisturbed part, as one that recording cut off. Anything else is dropped.
  void Release(int64_t now_ns, ProcessState& process) {
    process.disturbances.Release(now_ns, [&](Event event, int64_t disturbed_ns) {
      if (disturbed_ns > 0) {
        if (event.kind != EventKind::kRange || disturbed_ns == event.duration_ns) return;
        event.duration_ns -= disturbed_ns;
        event.flags |= kUnfinished;
      }
      AddToTotals(event, tracks_[event.track].process);
    });
  }

  void AddToTotals(const Event& event, uint32_t process) {
    switch (event.kind) {
      case EventKind::kCall:
      case EventKind::kWait:
        return AddTo(calls_[event.name], event);
      case EventKind::kRange:
        return ranges_.AddRange(event, process, tracks_[event.track].is_queue);
      case EventKind::kLockWait:
      case EventKind::kConditionWait:
        return cpu_.AddWait(event);
      case EventKind::kOffCpu:
        return cpu_.AddOffCpu(event);
      case EventKind::kSample:
        return cpu_.AddSample(event);
      case EventKind::kPause:
        for (auto& [gpu, finder] : processes_[process].steps)
          finder.AddBreak({event.begin_ns, event.End()});
        return processes_[process].pauses.push_back({event.begin_ns, event.End()});
      case EventKind::kCounter: {
        auto& [min, max] =
            counters_.try_emplace(event.track, event.value, event.value).first->second;
        min = std::min(min, event.value);
        max = std::max(max, event.value);
        return;
      }
      default:
        return;
    }
  }

  // Time is recorded if it is for any process, and likewise disturbed.
  void FinishProcesses() {
    std::vector<Window> recorded, disturbed;
    Window all = kNoTime;
    for (ProcessState& process : processes_) {
      if (!process.sweep) continue;
      ++summary_.process_count;
      Release(process.span.end_ns, process);
      process.sweep->Finish(process.span.end_ns, summary_);
      all.Widen(process.span.begin_ns, process.span.end_ns);
      recorded.push_back(process.span);
      for (const Window& pause : process.pauses) {
        recorded.back().end_ns = pause.begin_ns;
        recorded.push_back({pause.end_ns, process.span.end_ns});
      }
      for (const Window& stretch : process.disturbances.Stretches()) {
        disturbed.push_back(stretch);
        recorded.push_back(stretch);
      }
    }
    if (recorded.empty()) return;
    summary_.wall_ns = all.end_ns - all.begin_ns;
    summary_.disturbed_ns = LengthOfUnion(std::move(disturbed));
    summary_.recorded_ns = LengthOfUnion(std::move(recorded)) - summary_.disturbed_ns;
  }

  const Timeline& timeline_;
  const Tables& tables_;
  const SummaryScope scope_;
  size_t step_finders_ = 0;
  bool omits_steps_ = false;
  std::vector<TrackFacts> tracks_;
  std::vector<ProcessState> processes_;
  LaunchTracker launches_{tables_};
  Collectives collectives_{tables_};
  RangeTimes ranges_;
  std::set<uint32_t> launching_threads_;
  KernelLines lines_;
  CpuTimes cpu_{tables_};
  std::unordered_map<uint32_t, CopyTotal> copies_;
  std::unordered_map<uint32_t, Total> calls_;
  std::map<uint32_t, std::pair<double, double>> counters_;
  Summary summary_;
};

}  // namespace

std::string_view Name(Use use) {
  constexpr std::array<std::string_view, kUseCount> kNames{
      "kernels",   "copies",    "launch_bound", "sync",    "pageable_copy",
      "api_calls", "host_code", "queued",       "unknown", "start_and_end"};
  return kNames[static_cast<size_t>(use)];
}

Summary Summarize(const Timeline& timeline, const SummaryScope& scope) {
  Summarizer summarizer(timeline, scope);
  timeline.ForEachInOrder(scope.window, [&](const Event& event) { summarizer.Add(event); });
  return summarizer.Finish();
}

}  // namespace ridge::timeline
