#include "analysis/kernels/groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "analysis/kernels/site_groups.hpp"
#include "analysis/program/range_times.hpp"
#include "analysis/program/summary.hpp"
#include "base/text.hpp"
#include "select/kernel_name.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "store/timeline/dispatches.hpp"
#include "store/workload/only_totals.hpp"

namespace ridge {
namespace {

std::optional<Expression> AnyOfThem(const std::vector<std::string>& patterns) {
  if (patterns.empty()) return std::nullopt;
  return Expression("(?i)(?:" + Join(patterns, ")|(?:") + ")", Expression::Extent::kPart);
}

// By KernelIndex.
std::vector<std::string> KernelGroups(const Catalog& catalog, GroupBy by,
                                      const Analysis& analysis) {
  std::optional<KernelFamilies> families;
  if (by == GroupBy::kFamily) families.emplace(catalog);
  std::vector<std::string> names(analysis.workload->kernels.size());
  for (const KernelAnalysis& kernel : analysis.kernels)
    names[kernel.kernel] = families ? families->Of(kernel.name) : kernel.name;
  return names;
}

// By stack: its innermost range, as the timeline's summary names that.
std::vector<std::string> RangeGroups(const Analysis& analysis) {
  std::set<std::string_view> listed;
  if (analysis.wall_time) {
    for (const timeline::RangeTotal& range : analysis.wall_time->ranges) listed.insert(range.name);
  }
  std::vector<std::string> names;
  for (const std::vector<std::string>& stack : analysis.workload->range_stacks) {
    const std::string name = stack.empty() ? "(no range)" : stack.back();
    const std::string family = timeline::FamilyOf(name);
    names.push_back(!family.empty() && listed.contains(family) ? family : name);
  }
  return names;
}

// For each dispatch, how long its GPU was idle since the kernel before; empty if the gaps say
// nothing.
std::vector<double> IdleBefore(const Analysis& analysis) {
  if (!analysis.wall_time || analysis.wall_time->facts.omits_gpu_work) return {};
  const auto events = timeline::TimelineOf(analysis.workload);
  const timeline::DispatchFinder finder(*analysis.workload);
  std::vector<double> idle_ns(analysis.workload->dispatches.size());
  // A gap that a copy ends, as when a batch arrives, goes to the next kernel.
  std::map<std::pair<uint32_t, int32_t>, int64_t> pending_ns;  // By process and GPU.
  const auto take = [&](const timeline::Event& work, int64_t gap_ns) {
    const timeline::Track& queue = events->GetTables().Tracks()[work.track];
    int64_t& sum_ns = pending_ns[{queue.process, queue.gpu}] += gap_ns;
    if (work.kind != timeline::EventKind::kKernel || sum_ns == 0) return;
    if (const auto index = finder.Find(work, events->GetTables()))
      idle_ns[*index] = static_cast<double>(sum_ns);
    sum_ns = 0;
  };
  Summarize(*events, {.window = analysis.wall_time->window, .take_gap = take});
  return idle_ns;
}

void AddLaunchGroups(const Catalog& catalog, GroupBy by, Analysis& analysis) {
  const bool is_by_range = by == GroupBy::kRange;
  const std::vector<std::string> names =
      is_by_range ? RangeGroups(analysis) : KernelGroups(catalog, by, analysis);
  std::map<std::string_view, std::vector<DispatchIndex>> members;
  std::vector<std::vector<DispatchIndex>*> members_of;
  members_of.reserve(names.size());
  for (const std::string& name : names) members_of.push_back(&members[name]);
  for (const DispatchIndex index : analysis.dispatches) {
    const Dispatch& launch = analysis.workload->dispatches[index];
    members_of[is_by_range ? launch.ranges : launch.kernel]->push_back(index);
  }

  const std::vector<double> idle_ns = IdleBefore(analysis);
  for (auto& [name, dispatches] : members) {
    if (dispatches.empty()) continue;
    Group& group = analysis.groups.emplace_back();
    group.name = name;
    SetDispatches(group, std::move(dispatches), analysis);
    if (idle_ns.empty()) continue;
    group.idle_ns = 0;
    for (const DispatchIndex index : group.dispatches) group.idle_ns += idle_ns[index];
  }
}

}  // namespace

KernelFamilies::KernelFamilies(const Catalog& catalog) {
  for (const FamilyDefinition& family : catalog.families)
    entries_.push_back({family.name, AnyOfThem(family.functions), AnyOfThem(family.names)});
}

std::string_view KernelFamilies::Of(std::string_view kernel) const {
  const std::string function = QualifiedKernelName(kernel);
  for (const auto& [family, of_function, of_name] : entries_) {
    if (of_function && of_function->Matches(function) == true) return family;
    if (of_name && of_name->Matches(kernel) == true) return family;
  }
  return "other";
}

void AddGroups(const Catalog& catalog, GroupBy by, size_t top_count, Analysis& analysis) {
  analysis.grouped_by = by;
  if (analysis.dispatches.empty()) return;
  if (by >= GroupBy::kOperator) RequireSingleLaunches(*analysis.workload, "that grouping");
  by >= GroupBy::kOperator ? AddSiteGroups(by, analysis) : AddLaunchGroups(catalog, by, analysis);
  std::ranges::stable_sort(analysis.groups, std::greater(),
                           [](const Group& group) { return std::fmax(group.GpuNs(), 0); });
  analysis.listed_groups = std::min(top_count, analysis.groups.size());
  for (Group& group : std::span(analysis.groups).first(analysis.listed_groups))
    group.is_detailed = !group.dispatches.empty();
}

}  // namespace ridge
