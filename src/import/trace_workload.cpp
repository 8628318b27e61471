#include "import/trace_workload.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/reorder.hpp"
#include "store/native/record_conversion.hpp"
#include "store/timeline/dispatches.hpp"
#include "store/workload/launch_totals.hpp"
#include "store/workload/selection.hpp"

namespace ridge {
namespace {

using timeline::Event;

constexpr size_t kMostReadWhole = size_t{1} << 18;

// Returns false if the selection leaves nothing. Not every caller needs launches, so that is for
// the caller's own Select to say.
bool AddSelected(const Selection& selection, Workload& workload) {
  std::vector<Dispatch> first, taken;
  Preselection all;
  try {
    all.kernel_rows = Select(workload, selection, [&](const LaunchTest& takes) {
      all.launches = 0;
      first.clear();
      timeline::ReadDispatches(*workload.timeline, workload, [&](const Dispatch& dispatch) {
        if (++all.launches <= kMostReadWhole) first.push_back(dispatch);
        if (takes(dispatch)) Push(taken, dispatch);
      });
    });
  } catch (const Error&) {
    return false;
  }
  if (all.launches > kMostReadWhole) workload.preselection = std::move(all);
  workload.dispatches = std::move(workload.preselection ? taken : first);
  return true;
}

void AddDispatches(bool totals_suffice, Workload& workload) {
  const timeline::Timeline& trace = *workload.timeline;
  timeline::DispatchReader reader(trace.GetTables(), workload);
  std::optional<LaunchTotals> totals;
  trace.ReadInOrder({}, [&](std::span<const Event> events) {
    for (const Event& event : events) {
      if (totals && event.kind != timeline::EventKind::kKernel) continue;
      const std::optional<Dispatch> dispatch = reader.Add(event);
      if (dispatch && totals) totals->Add(*dispatch);
      if (dispatch && !totals) Push(workload.dispatches, *dispatch);
    }
    if (!totals_suffice || workload.dispatches.size() <= kMostReadWhole) return;
    totals.emplace();
    for (const Dispatch& earlier : std::exchange(workload.dispatches, {})) totals->Add(earlier);
  });
  if (!totals) return;
  totals->StoreIn(workload);
  workload.notes.push_back({"launches_totalled",
                            "The trace is long, so only each kernel's totals were kept. Any "
                            "filter, such as --launches 1-, reads every launch."});
}

}  // namespace

Workload WorkloadOfTrace(std::shared_ptr<const timeline::Timeline> trace,
                         const ImportOptions& options) {
  const timeline::Tables& tables = trace->GetTables();
  Workload workload{.name = trace->GetFacts().name, .notes = tables.Notes()};
  workload.timeline = std::move(trace);
  for (const record::Device& device : tables.Devices()) {
    workload.devices.push_back(native::FromRecord(device));
  }
  std::ranges::sort(workload.devices, {}, &Device::id);
  if (workload.devices.empty()) workload.devices.emplace_back();

  const bool has_queues =
      std::ranges::count(tables.Tracks(), timeline::TrackKind::kQueue, &timeline::Track::kind) > 0;
  if (has_queues && !(options.selection && AddSelected(*options.selection, workload)))
    AddDispatches(options.long_trace_as_totals, workload);
  return workload;
}

}  // namespace ridge
