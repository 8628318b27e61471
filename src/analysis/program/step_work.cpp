#include "analysis/program/step_work.hpp"

#include <algorithm>

#include "analysis/program/range_times.hpp"
#include "store/timeline/launch_tracker.hpp"

namespace ridge::timeline {

double GpuTimeOfSteps(const Timeline& timeline, const Steps& steps, const Window& window,
                      const std::function<bool(const Event&)>& counts) {
  const Tables& tables = timeline.GetTables();
  const std::vector<bool> is_step = NamesOfSteps(tables, steps);
  std::vector<std::vector<Window>> in_steps(tables.Processes().size());
  LaunchTracker launches(tables);
  double total_ns = 0;
  timeline.ForEachInOrder(window, [&](const Event& event) {
    const Track& track = tables.Tracks()[event.track];
    std::vector<Window>& stretches = in_steps[track.process];
    if (IsApiCall(event.kind)) launches.Add(event);
    if (IsNamedRange(event) && is_step[event.name] && track.kind == TrackKind::kThread) {
      if (stretches.empty() || stretches.back().end_ns < event.begin_ns)
        stretches.push_back(kNoTime);
      stretches.back().Widen(event.begin_ns, event.End());
    }
    if (!IsGpuWork(event.kind) || !counts(event)) return;
    const int64_t launched_ns =
        launches.LaunchOf(event).call.value_or(Window{event.begin_ns}).begin_ns;
    const auto stretch = std::ranges::upper_bound(stretches, launched_ns, {}, &Window::end_ns);
    if (stretch == stretches.end() || stretch->begin_ns > launched_ns) return;
    total_ns += static_cast<double>(std::min(event.End(), window.end_ns) -
                                    std::max(event.begin_ns, window.begin_ns));
  });
  return total_ns;
}

}  // namespace ridge::timeline
