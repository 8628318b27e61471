#include "analysis/comparison.hpp"

#include <array>
#include <map>
#include <numeric>
#include <set>

namespace ridge {
namespace {

// Pairs, and takes off the unpaired lists, the kernels whose `key` is unique on both sides.
void PairByKey(const Analysis& baseline, const Analysis& current, std::string KernelAnalysis::*key,
               PairedBy rule, Comparison& comparison) {
  std::map<std::string_view, std::array<std::vector<size_t>, 2>> holders;
  for (const size_t i : comparison.only_in_baseline) {
    holders[baseline.kernels[i].*key][0].push_back(i);
  }
  for (const size_t i : comparison.only_in_current)
    holders[current.kernels[i].*key][1].push_back(i);
  const auto is_unique = [&](const KernelAnalysis& kernel) {
    const auto& sides = holders[kernel.*key];
    return sides[0].size() == 1 && sides[1].size() == 1;
  };
  for (const size_t i : comparison.only_in_baseline) {
    if (is_unique(baseline.kernels[i])) {
      comparison.pairs.push_back({i, holders[baseline.kernels[i].*key][1].front(), rule});
    }
  }
  std::erase_if(comparison.only_in_baseline,
                [&](size_t i) { return is_unique(baseline.kernels[i]); });
  std::erase_if(comparison.only_in_current,
                [&](size_t i) { return is_unique(current.kernels[i]); });
}

void PairLongestLeft(Comparison& comparison) {
  std::vector<size_t>& before = comparison.only_in_baseline;
  std::vector<size_t>& after = comparison.only_in_current;
  if (before.empty() || after.empty()) return;
  const bool is_sole = comparison.pairs.empty() && before.size() == 1 && after.size() == 1;
  comparison.pairs.push_back(
      {before.front(), after.front(), is_sole ? PairedBy::kSelection : PairedBy::kDominant});
  before.erase(before.begin());
  after.erase(after.begin());
}

std::vector<size_t> AllOf(const Analysis& analysis) {
  std::vector<size_t> indices(analysis.kernels.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

double SizeOf(const Change& change) {
  if (std::isnan(change.Absolute())) return -1;
  if (change.Absolute() == 0) return 0;
  return std::isnan(change.RelativePercent()) ? HUGE_VAL : std::abs(change.RelativePercent());
}

}  // namespace

std::string_view Name(PairedBy rule) {
  constexpr std::array<std::string_view, 4> kNames{"name", "short_name", "dominant", "selection"};
  return kNames[size_t(rule)];
}

double Change::Absolute() const {
  return (*current)[Statistic::kAvg] - (*baseline)[Statistic::kAvg];
}

double Change::RelativePercent() const {
  const double before = (*baseline)[Statistic::kAvg];
  if (before == 0) return Absolute() == 0 ? 0 : kUnknown;
  return 100 * Absolute() / std::abs(before);
}

Comparison Compare(const Analysis& baseline, const Analysis& current, double threshold_percent) {
  Comparison comparison{.only_in_baseline = AllOf(baseline),
                        .only_in_current = AllOf(current),
                        .threshold_percent = threshold_percent};
  PairByKey(baseline, current, &KernelAnalysis::name, PairedBy::kName, comparison);
  PairByKey(baseline, current, &KernelAnalysis::short_name, PairedBy::kShortName, comparison);
  PairLongestLeft(comparison);
  std::ranges::sort(comparison.pairs, {}, &KernelPair::baseline);
  for (KernelPair& pair : comparison.pairs) {
    pair.speedup =
        SpeedupOf(Stratify(*baseline.workload, baseline.kernels[pair.baseline].dispatches,
                           *current.workload, current.kernels[pair.current].dispatches));
    pair.speedup.verdict = Judge(pair.speedup, threshold_percent);
  }
  return comparison;
}

bool Matters(const Analysis& baseline, const Analysis& current, const KernelPair& pair) {
  return baseline.kernels[pair.baseline].percent >= 1 || current.kernels[pair.current].percent >= 1;
}

Verdict OverallVerdict(const Analysis& baseline, const Analysis& current,
                       const Comparison& comparison) {
  for (const Verdict verdict : {Verdict::kSlower, Verdict::kFaster, Verdict::kSame}) {
    const auto has_it = [&](const KernelPair& pair) {
      return pair.speedup.verdict == verdict && Matters(baseline, current, pair);
    };
    if (std::ranges::any_of(comparison.pairs, has_it)) return verdict;
  }
  return Verdict::kUndecided;
}

void DetailPartners(const Comparison& comparison, Analysis& baseline, Analysis& current) {
  for (const KernelPair& pair : comparison.pairs) {
    bool& before = baseline.kernels[pair.baseline].is_detailed;
    bool& after = current.kernels[pair.current].is_detailed;
    const Verdict verdict = pair.speedup.verdict;
    const bool changed = verdict == Verdict::kSlower || verdict == Verdict::kFaster;
    before = after = before || after || (changed && Matters(baseline, current, pair));
  }
}

std::vector<Change> ChangesBetween(const Layout& baseline_layout, const Subject& baseline,
                                   const Layout& current_layout, const Subject& current) {
  if (!baseline.is_detailed || !current.is_detailed) return {};
  const auto key = [](const Entry& entry) {
    // A per-channel label says whether the channel is one of the chip's or a sum over dies.
    const std::string_view channel = entry.instance < 0 ? std::string_view() : entry.label;
    return std::tuple<std::string_view, std::string_view, std::string_view>(entry.name, entry.unit,
                                                                            channel);
  };
  std::map<decltype(key(Entry())), const MetricValue*> values;
  for (size_t table = 0; table < current_layout.tables.size(); ++table) {
    for (size_t row = 0; row < current.metrics[table].size(); ++row) {
      values.emplace(key(current_layout.tables[table].entries[row]), &current.metrics[table][row]);
    }
  }

  std::vector<Change> changes;
  for (size_t table = 0; table < baseline_layout.tables.size(); ++table) {
    const TableLayout& layout = baseline_layout.tables[table];
    for (size_t row = 0; row < layout.entries.size(); ++row) {
      const auto found = values.find(key(layout.entries[row]));
      const MetricValue& before = baseline.metrics[table][row];
      if (found == values.end() || before.missing == Missing::kNotOnThisChip ||
          found->second->missing == Missing::kNotOnThisChip) {
        continue;
      }
      changes.push_back({&layout, &layout.entries[row], &before, found->second});
    }
  }
  std::ranges::stable_sort(changes, std::greater(), SizeOf);
  return changes;
}

std::vector<Change> DistinctChanges(std::vector<Change> changes) {
  std::set<std::string_view> seen;
  std::erase_if(changes, [&](const Change& change) {
    return std::isnan(change.Absolute()) || change.table->per ||
           !seen.insert(change.entry->name).second;
  });
  return changes;
}

}  // namespace ridge
