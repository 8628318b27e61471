#include "analysis/kernels/metric_query.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ridge {

Channels ChannelsOf(const Device& device, const CounterIndex& counters) {
  const auto fact = [&](std::string_view name) {
    return static_cast<int>(
        std::min<double>(device.Fact(name).value_or(1), kMostInstances.channels));
  };
  const int columns = counters.Columns(Dimension::kChannel);
  if (fact("num_xcd") > 1 && columns == fact("l2_banks")) return {columns, fact("num_xcd")};
  return {std::max(columns, fact("total_l2_chan"))};
}

InstanceCounts InstancesOf(const Device& device, const CounterIndex& counters) {
  return {.channels = ChannelsOf(device, counters).count,
          .engines = std::max(counters.Columns(Dimension::kEngine), 1),
          .compute_units = std::max(counters.Columns(Dimension::kComputeUnit), 1)};
}

MetricQuery::MetricQuery(const Catalog& catalog, const Workload& workload, const Device& device)
    : workload_(workload),
      counters_(workload),
      compiler_(catalog, device, counters_, ChannelsOf(device, counters_).count) {}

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
  RunGrouped(std::move(grouping));
}

void MetricQuery::RunGrouped(Grouping grouping) {
  results_ =
      EvaluateMetrics(workload_, counters_, compiler_.GetProgram(), std::move(grouping), requests_);
}

}  // namespace ridge
