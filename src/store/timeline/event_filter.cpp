#include "store/timeline/event_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/timeline/dispatches.hpp"
#include "store/timeline/launch_tracker.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::IsOfGpu;
using timeline::TrackKind;

void CheckPresent(const AnyOf<int32_t>& wanted, std::string_view option,
                  const std::set<int32_t>& present) {
  if (wanted.TakesAnyOf({present.begin(), present.end()})) return;
  throw Error("no event matches {} {}; the trace has {}", option, wanted.named.front(),
              present.empty() ? "none" : Format("{} to {}", *present.begin(), *present.rbegin()));
}

}  // namespace

void EventChoice::ChooseAmong(const std::shared_ptr<const Workload>& workload,
                              const timeline::Tables& tables) {
  Selection launches = selection;
  // These also apply to other events. A timeline that is made of dispatches has no streams.
  selection = {.ranges = launches.ranges, .gpu_ids = launches.gpu_ids, .ranks = launches.ranks};
  if (workload->timeline) selection.streams = launches.streams;
  // A window need not hold a launch, but it needs times.
  if (StartOf(*workload)) {
    selection.from = std::exchange(launches.from, {});
    selection.to = std::exchange(launches.to, {});
  }
  if (launches == Selection{.gpu_ids = launches.gpu_ids, .ranks = launches.ranks}) return;
  std::vector<bool> is_selected(workload->dispatches.size());
  for (const DispatchIndex i : Select(*workload, launches).dispatches) is_selected[i] = true;
  takes_kernel = [workload, &tables, finder = timeline::DispatchFinder(*workload),
                  is_selected = std::move(is_selected)](const Event& kernel) {
    const std::optional<DispatchIndex> index = finder.Find(kernel, tables);
    return index && is_selected[*index];
  };
}

bool EventChoice::LeavesOutGpuWork() const {
  const auto lacks = [&](EventKind kind) { return std::ranges::count(kinds, kind) == 0; };
  return takes_kernel || !selection.kernels.empty() || !selection.excluded_kernels.empty() ||
         !selection.launches.empty() || !selection.ranges.empty() || !selection.streams.empty() ||
         (!kinds.empty() && (lacks(EventKind::kKernel) || lacks(EventKind::kCopy)));
}

// Follows the chosen ranges through one reading of the timeline.
class EventFilter::Scope {
 public:
  explicit Scope(const EventFilter& filter)
      : filter_(filter),
        tables_(filter.source_.GetTables()),
        track_until_(tables_.Tracks().size(), -1),
        process_until_(tables_.Processes().size(), -1) {}

  // Whether the event is on a chosen track and inside a chosen range. It must see every event.
  bool Holds(const Event& event) {
    return (filter_.is_range_name_.empty() || IsInRange(event)) &&
           filter_.takes_track_[event.track];
  }

 private:
  bool IsInRange(const Event& event) {
    const timeline::Track& track = tables_.Tracks()[event.track];
    int64_t& on_track = track_until_[event.track];
    int64_t& in_process = process_until_[track.process];
    launches_.Add(event);
    if (event.kind == EventKind::kRange && filter_.is_range_name_[event.name]) {
      on_track = std::max(on_track, event.End());
      if (!IsOfGpu(track)) in_process = std::max(in_process, event.End());
      return true;
    }
    const bool is_enclosed = event.begin_ns < on_track && event.End() <= on_track;
    const bool is_work = IsGpuWork(event.kind);
    knows_launches_ |= IsApiCall(event.kind) || (is_work && event.stack != 0);
    if ((is_work || IsApiCall(event.kind)) && HasChosenRange(launches_.LaunchOf(event).ranges))
      return true;
    // Where nothing tells when work was launched, it is placed by when it ran.
    if (is_work && !knows_launches_ && event.begin_ns < in_process) return true;
    return is_enclosed || (track.kind >= TrackKind::kGpuCounter && event.begin_ns < in_process);
  }

  // A stack's parent always comes before it.
  bool HasChosenRange(uint32_t stack) {
    while (is_chosen_stack_.size() <= stack) {
      const timeline::StackFrame& frame = launches_.Stacks()[is_chosen_stack_.size()];
      is_chosen_stack_.push_back(filter_.is_range_name_[frame.name] ||
                                 is_chosen_stack_[frame.parent]);
    }
    return is_chosen_stack_[stack];
  }

  const EventFilter& filter_;
  const timeline::Tables& tables_;
  std::vector<int64_t> track_until_;
  std::vector<int64_t> process_until_;
  timeline::LaunchTracker launches_{tables_};
  std::vector<bool> is_chosen_stack_ = {false};
  bool knows_launches_ = false;
};

EventFilter::EventFilter(const timeline::Timeline& source, EventChoice choice)
    : source_(source),
      choice_(std::move(choice)),
      filter_(ParseSelection(choice_.selection)),
      window_(WindowOf(filter_, source.GetFacts().span.begin_ns)) {
  if (source.GetTables().Tracks().empty()) throw Error("the trace holds no event to export");
  const timeline::Window& span = source.GetFacts().span;
  const int64_t length_ns = span.end_ns - span.begin_ns;
  if (filter_.from_ns > length_ns) {
    throw Error("the window starts after the trace's end, at {:g}s",
                static_cast<double>(length_ns) / 1e9);
  }
  if (choice_.kinds.empty()) takes_kind_.set();
  for (const EventKind kind : choice_.kinds) takes_kind_.set(static_cast<size_t>(kind));
  ChooseTracks();
  ChooseRanges();
  ChooseKernels();
}

void EventFilter::ChooseTracks() {
  const timeline::Tables& tables = source_.GetTables();
  std::set<int32_t> ranks, gpus, streams;
  for (const timeline::Track& track : tables.Tracks()) {
    const int32_t rank = tables.Processes()[track.process].rank;
    const bool is_queue = track.kind == TrackKind::kQueue;
    ranks.insert(rank);
    if (IsOfGpu(track)) gpus.insert(track.gpu);
    if (is_queue) streams.insert(timeline::StreamOf(track));
    takes_track_.push_back(filter_.ranks.Takes(rank) &&
                           (!IsOfGpu(track) || filter_.gpus.Takes(track.gpu)) &&
                           (!is_queue || filter_.streams.Takes(timeline::StreamOf(track))));
  }
  CheckPresent(filter_.ranks, "--rank", ranks);
  CheckPresent(filter_.gpus, "--gpu-id", gpus);
  CheckPresent(filter_.streams, "--stream", streams);
}

void EventFilter::ChooseRanges() {
  if (filter_.ranges.TakesAll()) return;
  for (const std::string& name : source_.GetTables().Names()) {
    is_range_name_.push_back(filter_.ranges.Names(name));
  }
  if (std::ranges::count(is_range_name_, true) == 0) {
    throw Error("the trace has no range '{}'; ridge analyze lists those it has",
                Join(filter_.ranges.named, "', '"));
  }
}

void EventFilter::ChooseKernels() {
  const auto& names = source_.GetTables().Names();
  takes_kernel_name_.resize(names.size());
  std::vector<uint32_t> rows(names.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (filter_.kernels.NamesRows()) rows = KernelRows();
  std::vector<std::string_view> row_names;
  row_names.reserve(rows.size());
  for (const uint32_t name : rows) row_names.push_back(names[name]);
  const std::vector<bool> takes_row = filter_.kernels.ChooseAmong(row_names);
  for (size_t row = 0; row < rows.size(); ++row) takes_kernel_name_[rows[row]] = takes_row[row];
}

std::vector<uint32_t> EventFilter::KernelRows() const {
  KernelRanking ranking;
  Scope scope(*this);
  source_.ForEachInOrder({}, [&](const Event& event) {
    if (scope.Holds(event) && event.kind == EventKind::kKernel)
      ranking.Add(event.name, static_cast<double>(event.duration_ns));
  });
  return ranking.Rows();
}

std::function<bool(const Event&)> EventFilter::NewReading() const {
  return [this, scope = Scope(*this), numbers = LaunchNumbers()](const Event& event) mutable {
    const bool is_held = scope.Holds(event) && takes_kind_[static_cast<size_t>(event.kind)];
    if (event.kind != EventKind::kKernel) return is_held;
    const uint32_t process = source_.GetTables().Tracks()[event.track].process;
    return (filter_.launches.TakesAll() ||
            filter_.launches.Contains(numbers.Next(process, event.name))) &&
           is_held && takes_kernel_name_[event.name] &&
           (!choice_.takes_kernel || choice_.takes_kernel(event));
  };
}

void EventFilter::Read(const std::function<void(const Event&)>& visit) const {
  std::unordered_map<uint32_t, Event> earlier_readings;
  uint64_t events = 0;
  uint64_t kernels = 0;
  const auto takes = NewReading();
  source_.ForEachInOrder({.end_ns = window_.end_ns}, [&](const Event& event) {
    if (!takes(event)) return;
    if (event.kind == EventKind::kCounter) {
      if (!std::isfinite(event.value)) return;
      if (event.begin_ns < window_.begin_ns) {
        (earlier_readings[event.track] = event).begin_ns = window_.begin_ns;
      } else if (const auto earlier = earlier_readings.extract(event.track)) {
        visit(earlier.mapped());
      }
    }
    if (!window_.Meets(event)) return;
    visit(event);
    ++events;
    kernels += event.kind == EventKind::kKernel;
  });
  for (const auto& [track, reading] : earlier_readings) visit(reading);
  const Selection& selection = choice_.selection;
  if (kernels == 0 && !(selection.kernels.empty() && selection.launches.empty())) {
    throw Error("the filters leave no kernel launch; ridge analyze lists the trace's kernels");
  }
  if (events == 0) throw Error("the filters leave no event; widen the window or drop one of them");
}

}  // namespace ridge
