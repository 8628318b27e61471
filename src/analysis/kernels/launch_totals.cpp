#include "analysis/kernels/launch_totals.hpp"

#include <algorithm>
#include <map>

namespace ridge {
namespace {

// Launches of one class and shape.
struct Part {
  size_t set = 0;
  std::vector<DispatchIndex> dispatches;
  LaunchSum sum;

  [[nodiscard]] double MeanNs() const { return sum.time_ns / static_cast<double>(sum.timed); }
};

void AddParts(const Workload& workload, size_t set, std::span<const DispatchIndex> dispatches,
              std::vector<Part>& parts) {
  std::map<std::pair<uint32_t, ShapeIndex>, size_t> places;
  for (const DispatchIndex index : dispatches) {
    const Dispatch& dispatch = workload.dispatches[index];
    const auto [place, is_new] =
        places.try_emplace({dispatch.launch_class, dispatch.shape}, parts.size());
    if (is_new) parts.push_back({set});
    parts[place->second].dispatches.push_back(index);
    parts[place->second].sum.Add(dispatch.duration_ns);
  }
}

// A count per nanosecond, by the mean length of the launches that have it.
using Rates = std::map<double, double>;

double NearestRate(const Rates& rates, double length_ns) {
  const auto longer = rates.lower_bound(length_ns);
  if (longer == rates.begin()) return longer->second;
  const auto shorter = std::prev(longer);
  const bool is_shorter_nearer =
      longer == rates.end() || length_ns / shorter->first < longer->first / length_ns;
  return (is_shorter_nearer ? shorter : longer)->second;
}

// `values` has the metric for each of `parts`. Without times, a launch is taken for an average one.
void Extrapolate(std::span<const Part> parts, std::span<const MetricValue> values, double mean,
                 LaunchTotal& total) {
  Rates rates;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (values[i].missing || parts[i].sum.timed == 0) continue;
    rates[parts[i].MeanNs()] = values[i][Statistic::kAvg] / parts[i].MeanNs();
  }
  total.value = total.described = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto launches = static_cast<double>(parts[i].sum.count);
    const double length_ns = parts[i].MeanNs();
    double each = values[i][Statistic::kAvg];
    double described = launches * values[i].estimate.value_or(Estimate()).coverage;
    if (values[i].missing) {
      const bool has_rate = !rates.empty() && length_ns > 0;
      each = has_rate ? NearestRate(rates, length_ns) * length_ns : mean;
      described = 0;
    }
    total.value += each * launches;
    total.described += each * described;
    if (described == launches) continue;
    const double share = values[i].missing ? 0 : values[i].estimate->time_coverage;
    total.undescribed_ns += (1 - share) * length_ns * launches;
  }
}

bool IsPartial(const LaunchTotal& total) { return total.estimate && total.estimate->coverage < 1; }

}  // namespace

std::vector<std::vector<LaunchTotal>> TotalsOverLaunches(
    const Workload& workload, MetricQuery& query, size_t metrics,
    std::span<const std::span<const DispatchIndex>> sets) {
  query.Run(sets);
  std::vector<std::vector<LaunchTotal>> totals(sets.size());
  std::vector<Part> parts;
  for (size_t set = 0; set < sets.size(); ++set) {
    for (size_t metric = 0; metric < metrics; ++metric) {
      const MetricValue& mean = query.Result(metric, set);
      const double total = mean[Statistic::kAvg] * static_cast<double>(sets[set].size());
      totals[set].push_back({total, total, 0, mean.missing, mean.estimate});
    }
    if (std::ranges::any_of(totals[set], IsPartial)) AddParts(workload, set, sets[set], parts);
  }
  if (parts.empty()) return totals;

  std::vector<std::span<const DispatchIndex>> of_parts;
  for (const Part& part : parts) of_parts.emplace_back(part.dispatches);
  query.Run(of_parts);
  for (auto first = parts.begin(); first != parts.end();) {
    const size_t set = first->set;
    const std::span<const Part> own(first, std::ranges::upper_bound(parts, set, {}, &Part::set));
    for (size_t metric = 0; metric < metrics; ++metric) {
      LaunchTotal& total = totals[set][metric];
      if (!IsPartial(total)) continue;
      Extrapolate(own, query.Results(metric).subspan(first - parts.begin(), own.size()),
                  total.value / static_cast<double>(sets[set].size()), total);
    }
    first += std::ssize(own);
  }
  return totals;
}

}  // namespace ridge
