#include "view/export/trace_source.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/open_workload.hpp"
#include "base/error.hpp"
#include "import/import.hpp"
#include "metrics/layout.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "store/workload/only_totals.hpp"
#include "view/export/trace/kernel_details.hpp"

namespace ridge {
namespace {

// For a recording with durations only, as ncu writes.
void PlaceEndToEnd(Workload& workload) {
  constexpr double kLongestNs = 1e15;
  int64_t now_ns = 0;
  for (Dispatch& dispatch : workload.dispatches) {
    if (!(dispatch.duration_ns + static_cast<double>(now_ns) < kLongestNs)) continue;
    dispatch.start_ns = now_ns;
    dispatch.end_ns = now_ns += std::llround(dispatch.duration_ns);
  }
  if (now_ns > 0) return;
  throw Error("{} has neither timestamps nor durations; export it with --format dispatches",
              workload.source.string());
}

void AddNotesOf(const timeline::Timeline& events, std::vector<Note>& notes) {
  for (const auto& [code, message] : events.GetTables().Notes()) {
    if (std::ranges::count(notes, message, &Note::message) == 0) notes.push_back({code, message});
  }
}

void AddDispatches(const Catalog& catalog, const MetricChoice& metrics, Privacy privacy,
                   TraceSource& source, TraceExportOptions& options) {
  OpenOptions open{.block_tokens = metrics.block_tokens, .privacy = privacy};
  if (open.block_tokens.empty()) open.block_tokens = {std::to_string(kSpeedOfLightBlock)};
  auto workload = std::make_shared<Workload>(OpenWorkload(catalog, source.path, open));
  RequireSingleLaunches(*workload, "a timeline");
  CheckBlockTokens(catalog, {catalog.LineageOf(workload->devices[0])}, metrics.block_tokens);
  source.path = workload->source;
  source.notes = workload->notes;

  if (!source.events) {
    if (std::ranges::none_of(workload->dispatches, &Dispatch::end_ns)) {
      PlaceEndToEnd(*workload);
      options.notes.push_back(
          {"no_timestamps", "The recording has no timestamps, so launches are laid end to end."});
    }
    source.events = timeline::TimelineOf(workload);
  }
  const timeline::Tables& tables = source.events->GetTables();
  options.events.ChooseAmong(workload, tables);
  options.describe_kernel =
      std::bind_front(&KernelDetails::Describe,
                      std::make_shared<const KernelDetails>(catalog, workload, tables, metrics));
}

}  // namespace

TraceSource OpenTraceSource(const Catalog& catalog, const std::filesystem::path& path,
                            const MetricChoice& metrics, Privacy privacy,
                            TraceExportOptions& options) {
  TraceSource source{OpenTimeline(path, privacy), path};
  const Selection& selection = options.events.selection;
  const bool is_plain_trace = source.events && !source.events->GetFacts().has_counters;
  if (is_plain_trace && !metrics.block_tokens.empty()) {
    throw Error("{} is a trace, with no counters for -b; ridge profile records them",
                path.string());
  }
  if (!is_plain_trace || !selection.dispatches.empty() || !selection.dispatch_regexes.empty() ||
      !selection.operators.empty()) {
    AddDispatches(catalog, metrics, privacy, source, options);
  }
  AddNotesOf(*source.events, source.notes);
  return source;
}

}  // namespace ridge
