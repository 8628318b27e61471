#include "analysis/analysis.hpp"

#include <array>
#include <map>

#include "analysis/program/kernel_lines.hpp"
#include "analysis/program/summary.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "select/kernel_labels.hpp"
#include "select/kernel_name.hpp"
#include "select/launch_filter.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "store/timeline/dispatches.hpp"

namespace ridge {
namespace {

constexpr size_t kClassesPerKernel = 16;

// Peaks and formulas belong to one kind of GPU, so a selection that spans several keeps the kind
// that ran the most launches.
void KeepOneKindOfDevice(const Workload& workload, std::vector<DispatchIndex>& dispatches,
                         Analysis& analysis) {
  analysis.device = workload.devices.front();
  if (workload.devices.size() == 1) return;
  std::map<int, size_t> launches_on;
  for (const DispatchIndex index : dispatches) ++launches_on[workload.dispatches[index].gpu_id];
  const auto busiest =
      std::ranges::max_element(launches_on, {}, [](auto& gpu) { return gpu.second; });
  analysis.device = workload.DeviceOf(busiest->first);

  std::vector<std::string> others;
  for (const auto& [gpu_id, launches] : launches_on) {
    const Device& device = workload.DeviceOf(gpu_id);
    if (device.arch == analysis.device.arch && device.model == analysis.device.model) continue;
    others.push_back(Format("--gpu-id {} ({})", gpu_id, device.model));
    std::erase_if(dispatches, [&, id = gpu_id](DispatchIndex index) {
      return workload.dispatches[index].gpu_id == id;
    });
  }
  if (others.empty()) return;
  analysis.notes.push_back(
      {"mixed_gpus", Format("This report covers the {} only; for the other GPUs pass {}.",
                            analysis.device.model, Join(others, " or "))});
}

std::vector<Subject> ClassesOf(const KernelAnalysis& kernel, const Analysis& analysis) {
  const Workload& workload = *analysis.workload;
  if (workload.class_count == 0) return {};
  std::map<uint32_t, std::vector<DispatchIndex>> members;
  for (const DispatchIndex index : kernel.dispatches) {
    members[workload.dispatches[index].launch_class].push_back(index);
  }
  if (members.size() < 2) return {};

  std::vector<Subject> classes;
  for (auto& [launch_class, dispatches] : members) {
    SetDispatches(classes.emplace_back(), std::move(dispatches), analysis);
  }
  std::ranges::stable_sort(classes, std::greater(), [](const Subject& subject) {
    return std::isnan(subject.timing.total_ns) ? 0 : subject.timing.total_ns;
  });
  classes.resize(std::min(classes.size(), kClassesPerKernel));
  return classes;
}

void AddKernels(const Selected& selected, size_t top_count, Analysis& analysis) {
  const Workload& workload = *analysis.workload;
  std::vector<std::vector<DispatchIndex>> members(workload.kernels.size());
  KernelRanking ranking;
  for (const DispatchIndex index : analysis.dispatches) {
    const Dispatch& dispatch = workload.dispatches[index];
    members[dispatch.kernel].push_back(index);
    ranking.Add(dispatch.kernel, dispatch.duration_ns);
  }
  std::vector<size_t> row_of(workload.kernels.size());
  for (size_t row = 0; row < selected.kernel_rows.size(); ++row) {
    row_of[selected.kernel_rows[row]] = row;
  }

  std::vector<std::string_view> names;
  for (const KernelIndex index : ranking.Rows()) {
    KernelAnalysis& kernel = analysis.kernels.emplace_back();
    kernel.kernel = index;
    kernel.row = row_of[index];
    kernel.name = workload.kernels[index].name;
    kernel.short_name = ShortKernelName(kernel.name);
    kernel.is_detailed = analysis.kernels.size() <= top_count;
    SetDispatches(kernel, std::move(members[index]), analysis);
    if (kernel.is_detailed) kernel.classes = ClassesOf(kernel, analysis);
    names.push_back(workload.kernels[index].name);
  }
  std::vector<std::string> labels = KernelLabels(names, kKernelLabelWidth);
  for (size_t i = 0; i < labels.size(); ++i) analysis.kernels[i].label = std::move(labels[i]);
}

// Kernels and ranges do not narrow it: without the other kernels, a GPU would look idle.
void AddWallTime(const Selection& selection, Analysis& analysis) {
  const auto events = timeline::TimelineOf(analysis.workload);
  const LaunchFilter filter = ParseSelection(selection);
  analysis.wall_time = std::make_shared<timeline::Summary>(
      timeline::Summarize(*events, {filter.ranks.named, filter.gpus.named, filter.streams.named,
                                    WindowOf(filter, events->GetFacts().span.begin_ns)}));
  const bool is_trace = analysis.workload->passes.empty() && analysis.workload->timeline;
  if (is_trace && analysis.wall_time->event_count == 0 && !selection.ranks.empty()) {
    throw Error("the trace has nothing of --rank {}", Join(selection.ranks, " "));
  }
}

bool ChoosesLaunches(const Selection& selection) {
  return std::ranges::any_of(
      std::array{&selection.kernels, &selection.launches, &selection.dispatches,
                 &selection.dispatch_regexes, &selection.ranges, &selection.operators,
                 &selection.gpu_ids, &selection.streams},
      [](const auto* tokens) { return !tokens->empty(); });
}

void AddKernelTimes(const Selection& selection, size_t top_count, Analysis& analysis) {
  const Workload& workload = *analysis.workload;
  if (workload.timeline && workload.dispatches.empty() && !ChoosesLaunches(selection)) {
    if (!workload.devices.empty()) analysis.device = workload.devices.front();
    return;
  }
  Selected selected = Select(workload, selection);
  KeepOneKindOfDevice(workload, selected.dispatches, analysis);
  SetDispatches(analysis, std::move(selected.dispatches), analysis);
  AddKernels(selected, top_count, analysis);
  analysis.rank_balance = BalanceOfRanks(workload, analysis.dispatches);
  if (workload.totals) return;
  analysis.histogram = DurationHistogram(workload, analysis.dispatches);
  analysis.top_dispatches = LongestDispatches(workload, analysis.dispatches, top_count);
}

// The summary has the lines of whole kernels. Only other selections take another reading.
void AddLines(const Selection& selection, Analysis& analysis) {
  if (!analysis.wall_time || analysis.wall_time->kernel_lines.empty()) return;
  auto lines = analysis.wall_time->kernel_lines;
  if (!selection.launches.empty() || !selection.dispatches.empty() ||
      !selection.dispatch_regexes.empty() || !selection.ranges.empty() ||
      !selection.operators.empty()) {
    const timeline::Timeline& events = *analysis.workload->timeline;
    const timeline::DispatchFinder finder(*analysis.workload);
    timeline::KernelLines selected;
    events.ForEachInOrder({}, [&](const timeline::Event& event) {
      const std::optional<DispatchIndex> index = finder.Find(event, events.GetTables());
      if (index && std::ranges::binary_search(analysis.dispatches, *index)) selected.Add(event);
    });
    lines = selected.Finish(events.GetTables());
  }
  for (KernelAnalysis& kernel : analysis.kernels) {
    if (const auto line = lines.find(kernel.name); line != lines.end()) kernel.line = line->second;
  }
}

}  // namespace

void SetDispatches(Subject& subject, std::vector<DispatchIndex> dispatches,
                   const Analysis& analysis) {
  subject.dispatches = std::move(dispatches);
  subject.timing = TimeOf(*analysis.workload, subject.dispatches);
  subject.percent = 100 * subject.timing.total_ns / analysis.timing.total_ns;
  if (subject.timing.count < analysis.timing.count && !std::isnan(subject.percent)) {
    const std::optional<Estimate>& own = subject.timing.estimate;
    subject.percent_estimate = own ? own : analysis.timing.estimate;
  }
}

Analysis AnalyzeTiming(std::shared_ptr<const Workload> workload, const Selection& selection,
                       size_t top_count) {
  Analysis analysis;
  analysis.name = workload->name;
  analysis.notes = workload->notes;
  analysis.is_detailed = true;
  analysis.workload = std::move(workload);
  // A view of one kernel need not summarise millions of events again.
  const bool has_wall_time = (analysis.workload->timeline || analysis.workload->has_true_gaps) &&
                             selection.kernel_indices.empty();
  ParallelFor(has_wall_time ? 2 : 1, [&](size_t part) {
    const bool is_wall_time = has_wall_time && part == 0;
    is_wall_time ? AddWallTime(selection, analysis)
                 : AddKernelTimes(selection, top_count, analysis);
  });
  AddLines(selection, analysis);
  return analysis;
}

}  // namespace ridge
