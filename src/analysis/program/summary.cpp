#include "analysis/program/summary.hpp"

#include <map>
#include <unordered_map>

#include "analysis/program/cpu_times.hpp"
#include "analysis/program/gpu_time.hpp"
#include "analysis/program/range_times.hpp"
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

class Summarizer {
 public:
  Summarizer(const Timeline& timeline, const SummaryScope& scope)
      : timeline_(timeline), tables_(timeline.GetTables()), processes_(tables_.Processes().size()) {
    for (const Track& track : tables_.Tracks()) {
      const bool has_gpu = track.kind == TrackKind::kQueue || track.kind == TrackKind::kGpuCounter;
      const bool is_taken = Takes(scope.ranks, tables_.Processes()[track.process].rank) &&
                            (!has_gpu || Takes(scope.gpus, track.gpu));
      tracks_.push_back({track.process, track.gpu, is_taken, track.kind == TrackKind::kQueue});
      if (is_taken && track.kind == TrackKind::kQueue)
        processes_[track.process].gpus.push_back(track.gpu);
    }
  }

  void Add(const Event& event) {
    const TrackFacts& track = tracks_[event.track];
    if (!track.is_taken) return;
    ++summary_.event_count;
    ProcessState& process = processes_[track.process];
    if (!process.sweep) Begin(track.process, event.begin_ns);
    process.span.end_ns = std::max(process.span.end_ns, event.End());
    if (IsGpuWork(event.kind)) {
      if (track.is_queue) AddGpuWork(event, track.gpu, process);
      return;
    }
    AddToTotals(event, track.process);
    // A pool's threads wait for conditions all the time, whatever the program is doing.
    const bool explains_gaps =
        event.kind != EventKind::kConditionWait && event.kind != EventKind::kOffCpu;
    if (IsSlice(event.kind) && explains_gaps && !track.is_queue) process.sweep->AddHostSlice(event);
  }

  Summary Finish() {
    summary_.facts = timeline_.GetFacts();
    FinishProcesses();
    summary_.copies = Named(tables_, copies_);
    summary_.calls = Named(tables_, calls_);
    ranges_.Finish(timeline_, launches_.Stacks(), summary_);
    cpu_.Finish(summary_);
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
  };

  void Begin(uint32_t number, int64_t begin_ns) {
    ProcessState& process = processes_[number];
    process.span = {begin_ns, begin_ns};
    process.sweep.emplace(timeline_, number, begin_ns);
    for (const int32_t gpu : process.gpus) process.sweep->AddGpu(gpu);
  }

  void AddGpuWork(const Event& work, int32_t gpu, ProcessState& process) {
    const LaunchTracker::Launch launch = launches_.LaunchOf(work);
    process.sweep->AddWork(work, gpu, launch.call);
    ranges_.AddGpuWork(work, launch.ranges);
    if (work.kind == EventKind::kKernel) return;
    CopyTotal& copies = copies_[work.name];
    AddTo(copies, work);
    copies.bytes += work.value;
    if (work.flags & kPageable) copies.pageable_ns += static_cast<double>(work.duration_ns);
  }

  void AddToTotals(const Event& event, uint32_t process) {
    switch (event.kind) {
      case EventKind::kCall:
      case EventKind::kWait:
        launches_.AddCall(event);
        return AddTo(calls_[event.name], event);
      case EventKind::kRange:
        launches_.AddRange(event);
        return ranges_.AddRange(event, process, tracks_[event.track].is_queue);
      case EventKind::kLockWait:
      case EventKind::kConditionWait:
        return cpu_.AddWait(event);
      case EventKind::kOffCpu:
        return cpu_.AddOffCpu(event);
      case EventKind::kSample:
        return cpu_.AddSample(event);
      case EventKind::kPause:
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

  // Time is recorded if it is for any process.
  void FinishProcesses() {
    std::vector<Window> recorded;
    for (ProcessState& process : processes_) {
      if (!process.sweep) continue;
      ++summary_.process_count;
      process.sweep->Finish(process.span.end_ns, summary_);
      recorded.push_back(process.span);
      for (const Window& pause : process.pauses) {
        recorded.back().end_ns = pause.begin_ns;
        recorded.push_back({pause.end_ns, process.span.end_ns});
      }
    }
    if (recorded.empty()) return;
    std::ranges::sort(recorded, {}, &Window::begin_ns);
    int64_t until_ns = recorded.front().begin_ns;
    for (const Window& stretch : recorded) {
      summary_.recorded_ns +=
          std::max<int64_t>(0, stretch.end_ns - std::max(until_ns, stretch.begin_ns));
      until_ns = std::max(until_ns, stretch.end_ns);
    }
    summary_.wall_ns = until_ns - recorded.front().begin_ns;
  }

  const Timeline& timeline_;
  const Tables& tables_;
  std::vector<TrackFacts> tracks_;
  std::vector<ProcessState> processes_;
  LaunchTracker launches_{tables_};
  RangeTimes ranges_;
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
  timeline.ReadInOrder({}, [&](std::span<const Event> events) {
    for (const Event& event : events) summarizer.Add(event);
  });
  return summarizer.Finish();
}

}  // namespace ridge::timeline
