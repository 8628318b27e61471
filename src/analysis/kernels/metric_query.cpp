#include "analysis/kernels/metric_query.hpp"

#include <numeric>

#include "analysis/kernels/channels.hpp"

namespace ridge {

MetricQuery::MetricQuery(const Catalog& catalog, const Analysis& analysis)
    : workload_(*analysis.workload),
      counters_(workload_),
      compiler_(catalog, analysis.device, counters_, ChannelsOf(analysis.device, counters_).count) {
}

size_t MetricQuery::Add(const MetricRequest& request) {
  requests_.push_back(request);
  return requests_.size() - 1;
}

size_t MetricQuery::AddMetric(std::string_view name) {
  return Add({compiler_.Metric(name), compiler_.Peak(name)});
}

size_t MetricQuery::AddFormula(const Formula& formula) {
  return Add({compiler_.OverTime(formula)});
}

void MetricQuery::Run(std::span<const std::span<const DispatchIndex>> sets) {
  Grouping grouping;
  grouping.dispatches.reserve(
      std::transform_reduce(sets.begin(), sets.end(), size_t{0}, std::plus(), std::ranges::size));
  for (const auto set : sets) grouping.groups.push_back(grouping.Append(workload_, set));
  results_ =
      EvaluateMetrics(workload_, counters_, compiler_.GetProgram(), std::move(grouping), requests_);
}

}  // namespace ridge
