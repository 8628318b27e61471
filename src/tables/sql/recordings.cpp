#include "tables/sql/recordings.hpp"

#include <algorithm>

#include "analysis/program/summary.hpp"
#include "base/format.hpp"
#include "select/kernel_pattern.hpp"
#include "store/native/trace_reader.hpp"
#include "store/timeline/dispatch_timeline.hpp"

namespace ridge::sql {
namespace {

std::vector<std::string> TimesOnly() { return {std::to_string(kTopStatsBlock)}; }

bool NamesNoKernel(const Selection& selection, const timeline::Tables& tables) {
  const KernelFilter kernels(selection.kernels, selection.excluded_kernels);
  return !kernels.TakesAll() && !kernels.NamesRows() &&
         std::ranges::none_of(tables.Names(),
                              [&](const auto& name) { return kernels.Takes(name); });
}

}  // namespace

const std::vector<ReportInput>& Recordings::Open(Depth depth) {
  if (opened_.empty())
    opened_ = options_.open(depth == Depth::kTimes ? TimesOnly() : options_.metrics.block_tokens);
  return opened_;
}

const Report& Recordings::GetReport(Depth depth) {
  if (report_) return *report_;
  MetricOptions metrics = options_.metrics;
  if (depth != Depth::kMetrics) metrics.block_tokens = TimesOnly();
  return report_.emplace(MakeReport(catalog_, Open(depth), metrics, options_.top_count));
}

const SelectedEvents& Recordings::EventsOf(size_t workload, Depth depth, bool with_steps) {
  if (events_.contains(workload)) return events_.at(workload);
  const auto& [path, selection] = options_.inputs[workload];
  SelectedEvents events;
  EventChoice choice{.selection = selection};
  // Ridge's own trace opens without reading an event.
  if (native::IsTrace(path) && selection.dispatches.empty() && selection.dispatch_regexes.empty())
    events.timeline = native::OpenTrace({&path, 1}, options_.privacy);
  // Selecting from its launches is what reports a misspelt kernel.
  if (!events.timeline || NamesNoKernel(selection, events.timeline->GetTables())) {
    const std::shared_ptr<const Workload>& opened = Open(depth)[workload].workload;
    events.timeline = timeline::TimelineOf(opened);
    if (!opened->totals || !opened->timeline) events.launches = opened;
    choice.ChooseAmong(opened, events.timeline->GetTables());
  }
  const std::vector<int32_t> ranks = ParseSelection(choice.selection).ranks.named;
  if (!events.timeline->GetTables().Tracks().empty())
    events.filter = std::make_unique<EventFilter>(*events.timeline, std::move(choice));
  if (with_steps) {
    events.summary = std::make_shared<timeline::Summary>(
        Summarize(*events.timeline, {.ranks = ranks, .lists_turns = true}));
  }
  return events_[workload] = std::move(events);
}

std::vector<std::string> Recordings::Notes() const {
  std::vector<std::string> messages;
  const auto add = [&](const auto& notes) {
    for (const auto& [code, message] : notes) {
      // The tables have every launch all the same.
      if (code != "launches_totalled" && std::ranges::count(messages, message) == 0)
        messages.push_back(message);
    }
  };
  for (const ReportInput& input : opened_) add(input.workload->notes);
  for (const auto& [workload, events] : events_) {
    add(events.timeline->GetTables().Notes());
    if (!events.summary || events.summary->steps) continue;
    messages.push_back(
        Format("{} has no steps, as its GPU work shows no loop; mark each with an NVTX, ROCTX or "
               "Vulkan range.",
               options_.inputs[workload].first.string()));
  }
  for (size_t i = 0; report_ && i < Count(); ++i) add(report_->workloads[i].notes);
  return messages;
}

}  // namespace ridge::sql
