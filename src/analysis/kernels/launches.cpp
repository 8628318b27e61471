#include "analysis/kernels/launches.hpp"

#include "analysis/program/summary.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "store/timeline/dispatches.hpp"

namespace ridge {
namespace {

// By KernelIndex; null for one that is not selected.
std::vector<const KernelAnalysis*> KernelsByIndex(const Analysis& analysis) {
  std::vector<const KernelAnalysis*> kernels(analysis.workload->kernels.size());
  for (const KernelAnalysis& kernel : analysis.kernels) kernels[kernel.kernel] = &kernel;
  return kernels;
}

// Kernels get the same indices as when the totals were made. A trace that is still being written
// may have gained some since.
void StreamLaunches(const Analysis& analysis,
                    const std::function<void(const SelectedLaunch&)>& take, Placing placing) {
  const timeline::Timeline& trace = *analysis.workload->timeline;
  const std::vector<const KernelAnalysis*> kernels = KernelsByIndex(analysis);
  Workload read;
  timeline::DispatchReader reader(trace.GetTables(), read);
  std::optional<timeline::EventPlacer> placer;
  const timeline::Summary* summary = placing.steps ? analysis.wall_time.get() : nullptr;
  std::optional<timeline::Summary> listed;
  if (summary && summary->steps && summary->steps->are_inferred)
    summary = &listed.emplace(Summarize(trace, {.lists_turns = true}));
  if (placing.contexts || placing.steps) placer.emplace(trace, summary);
  trace.ForEachInOrder({}, [&](const timeline::Event& event) {
    const timeline::Place place = placer ? placer->Add(event) : timeline::Place();
    const std::optional<Dispatch> dispatch = reader.Add(event);
    if (!dispatch || dispatch->kernel >= kernels.size() || !kernels[dispatch->kernel]) return;
    take({*dispatch, *kernels[dispatch->kernel], read.shapes[dispatch->shape],
          event.begin_ns - trace.GetFacts().span.begin_ns, place});
  });
}

// For each dispatch. Without a timeline there are only its ranges to go by.
std::vector<timeline::Place> PlacesIn(const std::shared_ptr<const Workload>& workload,
                                      bool with_steps) {
  std::vector<timeline::Place> places(workload->dispatches.size());
  const std::shared_ptr<const timeline::Timeline> events = timeline::TimelineOf(workload);
  // The analysis has a summary too, but perhaps of a window that is too short to show steps.
  const timeline::Summary whole = with_steps && workload->timeline
                                      ? Summarize(*events, {.lists_turns = true})
                                      : timeline::Summary();
  timeline::EventPlacer placer(*events, &whole);
  if (!workload->timeline) {
    for (size_t i = 0; i < places.size(); ++i)
      places[i].context = placer.ContextOf(workload->range_stacks[workload->dispatches[i].ranges]);
    return places;
  }
  const timeline::DispatchFinder finder(*workload);
  events->ForEachInOrder({}, [&](const timeline::Event& event) {
    const timeline::Place place = placer.Add(event);
    if (place.context == 0 && place.step < 0) return;
    if (const auto index = finder.Find(event, events->GetTables())) places[*index] = place;
  });
  return places;
}

}  // namespace

void ForEachLaunch(const Analysis& analysis, std::span<const DispatchIndex> dispatches,
                   const std::function<void(const SelectedLaunch&)>& take) {
  const std::vector<const KernelAnalysis*> kernels = KernelsByIndex(analysis);
  for (const DispatchIndex index : dispatches) {
    const Dispatch& dispatch = analysis.workload->dispatches[index];
    take({dispatch, *kernels[dispatch.kernel], analysis.workload->shapes[dispatch.shape]});
  }
}

void ForEachLaunch(const Analysis& analysis, const std::function<void(const SelectedLaunch&)>& take,
                   Placing placing) {
  const Workload& workload = *analysis.workload;
  if (workload.totals) {
    if (workload.timeline) StreamLaunches(analysis, take, placing);
    return;
  }
  std::vector<timeline::Place> places;
  if (placing.contexts || placing.steps) places = PlacesIn(analysis.workload, placing.steps);
  const int64_t start_ns = StartOf(workload).value_or(0);
  ForEachLaunch(analysis, analysis.dispatches, [&](SelectedLaunch launch) {
    if (launch.dispatch.end_ns != 0) launch.at_ns = launch.dispatch.start_ns - start_ns;
    if (!places.empty()) launch.place = places[&launch.dispatch - workload.dispatches.data()];
    take(launch);
  });
}

}  // namespace ridge
