#include "analysis/kernels/bottleneck.hpp"

#include <array>

namespace ridge {
namespace {

// A broad candidate contains the others and so always leads; one that comes this close names it.
constexpr double kShareThatNamesTheLoad = 0.85;

double PercentOf(const LimitCandidate* candidate) {
  return candidate ? (*candidate->value)[Statistic::kPercentOfPeak] : -1;
}

Load LoadOf(Side side, std::span<const LimitCandidate> candidates) {
  Load load;
  std::optional<Missing> any_reason;
  const LimitCandidate* busiest = nullptr;
  const LimitCandidate* busiest_narrow = nullptr;
  for (const LimitCandidate& candidate : candidates) {
    if (candidate.definition->side != side) continue;
    if (candidate.value->Has(Statistic::kPercentOfPeak)) {
      if (PercentOf(&candidate) > PercentOf(busiest)) busiest = &candidate;
      if (!candidate.definition->broad && PercentOf(&candidate) > PercentOf(busiest_narrow)) {
        busiest_narrow = &candidate;
      }
      continue;
    }
    const Missing reason = candidate.value->missing.value_or(Missing::kNotCollected);
    if (reason == Missing::kNotOnThisChip || reason == Missing::kNoActivity) continue;
    any_reason = std::max(any_reason, std::optional(reason));
    if (candidate.definition->essential) load.missing = std::max(load.missing, any_reason);
  }
  if (!busiest) return {.missing = any_reason.value_or(Missing::kNotCollected)};

  load.percent = PercentOf(busiest);
  const bool is_named = PercentOf(busiest_narrow) >= kShareThatNamesTheLoad * load.percent;
  load.unit = (is_named ? busiest_narrow : busiest)->definition->name;
  load.metric = busiest->definition->metric;
  load.estimate = busiest->value->estimate;
  return load;
}

}  // namespace

std::string_view Name(Limit limit) {
  constexpr std::array<std::string_view, 5> kNames{"compute", "memory", "latency", "shared",
                                                   "unknown"};
  return kNames[size_t(limit)];
}

Bottleneck FindBottleneck(std::span<const LimitCandidate> candidates) {
  Bottleneck result{LoadOf(Side::kCompute, candidates), LoadOf(Side::kMemory, candidates)};
  const double highest = std::fmax(result.compute.percent, result.memory.percent);
  const Limit busier = highest == result.memory.percent ? Limit::kMemory : Limit::kCompute;
  result.is_saturated = highest >= kSaturatedPercent;
  // Low figures prove nothing while a unit that could be saturated was not measured.
  if (result.is_saturated || (!result.compute.missing && !result.memory.missing)) {
    result.limit = highest >= kBusyPercent ? busier : Limit::kLatency;
  }
  // Nor can a kernel be called idle on a chip that cannot count one of its main units.
  const bool is_blind = std::ranges::any_of(candidates, [](const LimitCandidate& candidate) {
    return candidate.definition->essential && candidate.value->missing == Missing::kNotOnThisChip;
  });
  if (is_blind && result.limit == Limit::kLatency) result.limit = Limit::kUndecided;
  // Nor can one whose figures are a guess at its part of the GPU's.
  const std::optional<Estimate> estimate = Weaker(result.compute.estimate, result.memory.estimate);
  if (estimate && estimate->is_shared && !result.is_saturated) result.limit = Limit::kShared;
  return result;
}

}  // namespace ridge
