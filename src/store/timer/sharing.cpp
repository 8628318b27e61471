#include "store/timer/sharing.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "select/timer_columns.hpp"
#include "store/timer/rate_fit.hpp"

namespace ridge::timer {
namespace {

// One counter's amount for each item.
std::vector<double> AmountsOf(size_t counter, const Pieces& cut, const KnownRates& known) {
  const std::string& name = cut.samples.front().burst->counters[counter];
  const bool is_percent = IsPercentOfPeak(name);
  const bool is_clock = name == kClockCounter;  // It runs the same for all that run together.
  std::vector<double> values;
  values.reserve(cut.samples.size());
  for (const Pieces::Sample& sample : cut.samples) {
    const auto length_ns = static_cast<double>(sample.burst->lengths_ns[sample.number]);
    const auto value = static_cast<double>(sample.burst->ValuesOf(counter)[sample.number]);
    values.push_back(is_percent ? value * record::kPercentStep * length_ns
                     : is_clock ? value / length_ns
                                : value);
  }
  if (is_clock) {
    std::vector<double> amounts(cut.items.size());
    for (size_t i = 0; i < values.size(); ++i) {
      for (const auto& [item, length_ns] : cut.Of(cut.samples[i]))
        amounts[item] += values[i] * length_ns;
    }
    return amounts;
  }
  std::vector<double> fixed(cut.kinds.size(), NAN);
  for (size_t kind = 0; kind < fixed.size(); ++kind) {
    if (const auto found = known.find(cut.kinds[kind]); found != known.end())
      fixed[kind] = found->second[counter];
  }
  return FitAmounts(cut, values, fixed);
}

// The weights make this about the error that real recordings show against counted launches.
double SpreadOf(const Pieces::Item& item, double sampled_share) {
  const double mixed = item.mixed_ns / item.sampled_ns;
  const double concurrent = std::min(item.concurrent_ns / item.sampled_ns, 1.0);
  return 0.5 * mixed * mixed + 0.3 * concurrent + 0.3 * (1 - sampled_share);
}

}  // namespace

Shares ShareOut(std::span<const FittedBurst> bursts, const WorkList& work,
                const KnownRates& known) {
  const Pieces cut(bursts, work);
  const record::Burst& first = bursts.front().burst;
  std::vector<std::vector<double>> amounts(cut.samples.empty() ? 0 : first.counters.size());
  ParallelFor(amounts.size(), [&](size_t i) { amounts[i] = AmountsOf(i, cut, known); });

  Shares shares;
  for (size_t i = 0; i < cut.items.size(); ++i) {
    const Pieces::Item& item = cut.items[i];
    if (item.work.launch == Work::kNoLaunch) continue;
    shares.interrupted += item.is_interrupted;
    const auto length_ns = static_cast<double>(item.work.LengthNs());
    const double sampled_share = std::min(item.sampled_ns / (length_ns + 2 * kPaddingNs), 1.0);
    const bool has_enough =
        sampled_share > 0.95 || item.sampled_ns >= 8 * static_cast<double>(first.interval_ns);
    if (item.is_interrupted || !has_enough) continue;
    Share& share = shares.launches.emplace_back(
        Share{item.work, SpreadOf(item, sampled_share),
              item.is_beside_unknown || item.unparted_ns > item.sampled_ns / 4});
    for (size_t counter = 0; counter < amounts.size(); ++counter) {
      const bool is_clock = first.counters[counter] == kClockCounter;
      share.rates.push_back(amounts[counter][i] /
                            (is_clock ? item.sampled_ns : sampled_share * length_ns));
    }
  }
  return shares;
}

}  // namespace ridge::timer
