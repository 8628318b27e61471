#include "analysis/kernels/add_metrics.hpp"

#include <functional>
#include <ranges>
#include <set>

#include "analysis/code/code_join.hpp"
#include "analysis/findings/timeline_findings.hpp"
#include "analysis/kernels/excerpt.hpp"
#include "analysis/kernels/metric_query.hpp"
#include "analysis/kernels/plausibility.hpp"
#include "base/format.hpp"
#include "metrics/counter_needs.hpp"
#include "store/workload/only_totals.hpp"

namespace ridge {
namespace {

// The subjects to evaluate, each with its group of dispatches.
struct Subjects {
  Grouping grouping;
  std::vector<Subject*> subjects;
};

Subjects Arrange(Analysis& analysis) {
  const auto class_of = [&](DispatchIndex index) {
    return analysis.workload->dispatches[index].launch_class;
  };
  Subjects result{Grouping{.groups = {{0, analysis.dispatches.size()}}}, {&analysis}};
  std::vector<DispatchIndex>& order = result.grouping.dispatches;
  const bool has_classes = analysis.workload->class_count > 0;
  if (!has_classes && std::ranges::none_of(analysis.kernels, &Subject::is_detailed)) {
    order = analysis.dispatches;  // Counters load fastest in the order in which they were stored.
    return result;
  }
  order.reserve(analysis.dispatches.size());
  for (KernelAnalysis& kernel : analysis.kernels) {
    const auto [begin, end] = result.grouping.Append(*analysis.workload, kernel.dispatches);
    const std::span<DispatchIndex> own = std::span(order).subspan(begin);
    if (!kernel.is_detailed) continue;
    result.grouping.groups.push_back({begin, end});
    result.subjects.push_back(&kernel);
    for (Subject& launches : kernel.classes) {
      const auto first =
          std::ranges::lower_bound(own, class_of(launches.dispatches[0]), {}, class_of);
      const size_t start = begin + static_cast<size_t>(first - own.begin());
      result.grouping.groups.push_back({start, start + launches.dispatches.size()});
      result.subjects.push_back(&launches);
      launches.is_detailed = true;
    }
  }
  return result;
}

Subjects ArrangeGroups(Analysis& analysis) {
  Subjects result;
  for (Group& group : analysis.groups) {
    if (!group.is_detailed) continue;
    const auto [begin, end] = result.grouping.Append(*analysis.workload, group.dispatches);
    result.grouping.groups.push_back({begin, end});
    result.subjects.push_back(&group);
  }
  return result;
}

// rocprof-compute limits a report to the blocks that were profiled, unless -b says otherwise.
std::vector<std::string> EffectiveTokens(const MetricOptions& options, const Workload& workload) {
  if (!options.block_tokens.empty() || workload.profiled_blocks.empty())
    return options.block_tokens;
  std::vector<std::string> tokens = workload.profiled_blocks;
  for (const int block : {kTopStatsBlock, kSystemInfoBlock, kFindingsBlock}) {
    tokens.push_back(std::to_string(block));
  }
  return tokens;
}

// Counters that the user collected and no metric shows, such as rocprofv3's derived ones.
TableLayout OtherCounters(const Catalog& catalog, const Analysis& analysis) {
  const auto is_used = UsableCounters(catalog, analysis.device, {});
  // A recording of a few counters rarely has all the inputs of a metric, so it is listed whole.
  constexpr size_t kFewCounters = 64;
  size_t columns = 0;
  auto counted = analysis.workload->passes | std::views::filter(std::not_fn(&Pass::IsFromTimer));
  for (const Pass& pass : counted) columns += pass.counters.size();
  const auto is_shown_elsewhere = [&](const std::string& name) {
    return name.ends_with(']') || (columns > kFewCounters && is_used(name));
  };
  std::set<std::string> names;
  for (const Pass& pass : counted) {
    for (const CounterColumn& column : pass.counters) {
      if (!is_shown_elsewhere(column.name)) names.insert(column.name);
    }
  }
  TableLayout table{.id = Format("{}.1", kOtherCountersBlock),
                    .block = kOtherCountersBlock,
                    .title = "Recorded Counters",
                    .statistics = {Statistic::kAvg, Statistic::kMin, Statistic::kMax}};
  for (const std::string& name : names) {
    table.entries.push_back({.id = Format("{}.{}", table.id, table.entries.size()),
                             .name = name,
                             .label = name,
                             .unit = "per kernel",
                             .doc = "A counter as it was recorded."});
  }
  return table;
}

void LabelFoldedChannels(const Channels& channels, Analysis& analysis) {
  bool has_any = false;
  for (TableLayout& table : analysis.layout.tables) {
    if (table.per != Dimension::kChannel) continue;
    has_any = true;
    const std::string suffix = Format(" summed over {} XCDs", channels.dies_per_column);
    table.title += ", each channel" + suffix;
    for (Entry& entry : table.entries) entry.label += suffix;
  }
  if (!has_any) return;
  analysis.notes.push_back(
      {"folded_channels",
       Format("Each of the {} L2 channel columns is the sum over that channel of all {} XCDs, not "
              "one of the chip's {} channels.",
              channels.count, channels.dies_per_column,
              channels.count * channels.dies_per_column)});
}

void MakeAnalysisLayout(const Catalog& catalog, const MetricOptions& options,
                        const CounterIndex& counters, Analysis& analysis) {
  analysis.layout = MakeLayout(catalog, catalog.LineageOf(analysis.device),
                               {EffectiveTokens(options, *analysis.workload), options.normalization,
                                InstancesOf(analysis.device, counters)});
  const Channels channels = ChannelsOf(analysis.device, counters);
  if (channels.dies_per_column > 1) LabelFoldedChannels(channels, analysis);
  if (!analysis.layout.HasBlock(kOtherCountersBlock)) return;
  if (TableLayout table = OtherCounters(catalog, analysis); !table.entries.empty()) {
    analysis.layout.tables.push_back(std::move(table));
  }
}

MetricRequest RequestFor(const TableLayout& table, const Entry& entry, Normalization normalization,
                         Compiler& compiler) {
  if (table.block == kOtherCountersBlock) return {compiler.Raw({.counter = entry.name})};
  const auto shows = [&](std::initializer_list<Statistic> statistics) {
    return std::ranges::find_first_of(table.statistics, statistics) != table.statistics.end();
  };
  return {.metric = compiler.Metric(entry.name, entry.instance, normalization),
          .peak = shows({Statistic::kPeak, Statistic::kPercentOfPeak})
                      ? compiler.Peak(entry.name, entry.instance, normalization)
                      : std::nullopt,
          .with_distribution =
              shows({Statistic::kQ1, Statistic::kMedian, Statistic::kQ3, Statistic::kStddev})};
}

MetricValue InUnit(const TimeUnit& unit, MetricValue time) {
  for (size_t i = 0; i < size_t(Statistic::kPercentOfPeak); ++i)
    time[Statistic(i)] /= unit.nanoseconds;
  return time;
}

// Sets the subjects' metrics and bottlenecks.
void Evaluate(const Catalog& catalog, const MetricOptions& options, const Analysis& analysis,
              Subjects arranged, MetricQuery& query) {
  std::vector<const LimitDefinition*> limits;
  for (const LimitDefinition& limit : catalog.limits) {
    if (!Specificity(limit.targets, catalog.LineageOf(analysis.device))) continue;
    limits.push_back(&limit);
    query.AddMetric(limit.metric);
  }
  for (const TableLayout& table : analysis.layout.tables) {
    for (const Entry& entry : table.entries) {
      query.Add(RequestFor(table, entry, options.normalization, query.GetCompiler()));
    }
  }
  auto& [grouping, subjects] = arranged;
  query.RunGrouped(std::move(grouping));

  for (size_t group = 0; group < subjects.size(); ++group) {
    Subject& subject = *subjects[group];
    const std::optional<Estimate> excerpt = EstimateOfExcerpt(*analysis.workload, subject);
    auto next_value = [&, number = size_t{0}]() mutable {
      MetricValue value = query.Result(number++, group);
      if (!value.missing && excerpt) value.estimate = Weaker(value.estimate, excerpt);
      return value;
    };
    std::vector<MetricValue> loads(limits.size());
    std::vector<LimitCandidate> candidates;
    for (size_t i = 0; i < limits.size(); ++i) {
      loads[i] = next_value();
      candidates.push_back({limits[i], &loads[i]});
    }
    subject.bottleneck = FindBottleneck(candidates);
    subject.metrics.clear();
    for (const TableLayout& table : analysis.layout.tables) {
      std::vector<MetricValue>& values = subject.metrics.emplace_back();
      values.reserve(table.entries.size());
      for (const Entry& entry : table.entries) {
        values.push_back(entry.unit == "ns" ? InUnit(options.time_unit, next_value())
                                            : next_value());
      }
    }
  }
}

}  // namespace

void AddLayout(const Catalog& catalog, const MetricOptions& options, Analysis& analysis) {
  if (HasOnlyTotals(*analysis.workload)) return;
  MakeAnalysisLayout(catalog, options, CounterIndex(*analysis.workload), analysis);
}

void AddTables(const Catalog& catalog, const MetricOptions& options, Analysis& analysis) {
  MetricQuery query(catalog, analysis);
  MakeAnalysisLayout(catalog, options, query.Counters(), analysis);
  Evaluate(catalog, options, analysis, Arrange(analysis), query);
  if (!analysis.groups.empty()) {
    MetricQuery of_groups(catalog, analysis);
    Evaluate(catalog, options, analysis, ArrangeGroups(analysis), of_groups);
  }
  for (TableLayout& table : analysis.layout.tables) {
    for (Entry& entry : table.entries) {
      if (entry.unit == "ns") entry.unit = options.time_unit.name;
    }
  }
}

void AddMetrics(const Catalog& catalog, const MetricOptions& options, Analysis& analysis) {
  const Workload& workload = *analysis.workload;
  if (HasOnlyTotals(workload)) {
    analysis.findings.emplace();
    return;
  }
  // Neither has any counter or launch shape to work on.
  if (analysis.wall_time && (workload.dispatches.empty() || workload.totals))
    return AddTimelineFindings(catalog, analysis);
  AddTables(catalog, options, analysis);
  AddPlausibilityNotes(analysis);
  if (analysis.layout.HasBlock(kRooflineBlock)) {
    analysis.roofline = MakeRoofline(catalog, analysis, options.roofline);
  }
  if (analysis.layout.HasBlock(kPcSamplingBlock) &&
      (!workload.pc_samples.empty() || !options.block_tokens.empty())) {
    analysis.pc_profiles.emplace();
  }
  // Totals have no launch shapes, without which most rules would be silent or wrong.
  if (analysis.layout.HasBlock(kFindingsBlock) && !workload.totals) {
    analysis.findings = FindCauses(catalog, analysis);
  }
  // Launches alone do not tell why a GPU was idle.
  if (analysis.layout.HasBlock(kFindingsBlock) && analysis.wall_time && workload.timeline)
    AddTimelineFindings(catalog, analysis);
  JoinCode(catalog, options.is_instant, analysis);
}

}  // namespace ridge
