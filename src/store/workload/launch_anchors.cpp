#include "store/workload/launch_anchors.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/statistics.hpp"

namespace ridge {
namespace {

using Launches = std::span<const LaunchEvidence>;

// Limits on a whole band, so that work which grows in small steps is not chained into one kind.
constexpr Tolerance kInstructionBand{.share = 0.16};
constexpr Tolerance kDurationBand{.share = 0.6, .slack = 6000};
constexpr Tolerance kPooledInstructionBand{.share = 0.05};

std::map<uint64_t, LaunchIndices> AnchorsByArguments(Launches launches) {
  const bool has_sentinel = std::ranges::any_of(launches, [](const LaunchEvidence& launch) {
    return !std::isnan(launch.instructions) && !std::isnan(launch.duration_ns);
  });
  const bool has_times = std::ranges::any_of(
      launches, [](const LaunchEvidence& launch) { return !std::isnan(launch.duration_ns); });
  std::map<uint64_t, LaunchIndices> anchors;
  for (uint32_t i = 0; i < launches.size(); ++i) {
    const LaunchEvidence& launch = launches[i];
    if (launch.passes != 0 && !(has_times && std::isnan(launch.duration_ns)) &&
        !(has_sentinel && std::isnan(launch.instructions))) {
      anchors[launch.arguments].push_back(i);
    }
  }
  return anchors;
}

// A gap well above the usual one between sorted counts separates work, not noise.
Tolerance GapBetweenKinds(std::vector<double> counts, double at_most) {
  std::erase_if(counts, [](double count) { return !(count > 0); });
  if (counts.size() < 4) return kSameInstructions;
  std::ranges::sort(counts);
  std::vector<double> gaps;
  for (size_t i = 1; i < counts.size(); ++i) gaps.push_back(counts[i] / counts[i - 1] - 1);
  return {.share = std::clamp(8 * Median(gaps), kSameInstructions.share, at_most)};
}

KindOfWork Describe(Launches launches, LaunchIndices anchors) {
  KindOfWork kind{.anchors = std::move(anchors)};
  std::vector<double> durations;
  for (const uint32_t i : kind.anchors) {
    kind.instructions.Add(launches[i].instructions);
    kind.durations.Add(launches[i].duration_ns);
    kind.passes |= launches[i].passes;
    if (!std::isnan(launches[i].duration_ns)) durations.push_back(launches[i].duration_ns);
  }
  if (!durations.empty()) kind.typical_duration_ns = Median(durations);
  return kind;
}

void Absorb(KindOfWork& kind, const KindOfWork& other) {
  kind.anchors.insert(kind.anchors.end(), other.anchors.begin(), other.anchors.end());
  for (const double end : {other.instructions.low, other.instructions.high}) {
    kind.instructions.Add(end);
  }
  for (const double end : {other.durations.low, other.durations.high}) kind.durations.Add(end);
  kind.passes |= other.passes;
}

// A kernel that spins on a barrier never repeats its count exactly, and now and then spins a few
// percent longer. Such a stray is no kind of its own, to which uncounted launches could go.
void AbsorbStrays(std::vector<KindOfWork>& kinds) {
  constexpr size_t kAnchorsPerStray = 10;
  const auto size = [](const KindOfWork& kind) { return kind.anchors.size(); };
  KindOfWork& usual = *std::ranges::max_element(kinds, {}, size);
  if (!(usual.instructions.low < usual.instructions.high)) return;
  const KindOfWork before = usual;
  for (KindOfWork& kind : kinds) {
    if (kAnchorsPerStray * size(kind) <= size(before) &&
        before.instructions.Admits(kind.instructions.low, kSimilarInstructions) &&
        before.durations.Admits(kind.typical_duration_ns, kSimilarDuration)) {
      Absorb(usual, std::exchange(kind, {}));
    }
  }
  std::erase_if(kinds, [](const KindOfWork& kind) { return kind.anchors.empty(); });
}

std::vector<KindOfWork> SplitEqualArguments(Launches launches, const LaunchIndices& anchors) {
  std::vector<KindOfWork> kinds;
  std::vector<double> counts;
  for (const uint32_t i : anchors) counts.push_back(launches[i].instructions);
  const Tolerance gap = GapBetweenKinds(std::move(counts), kSimilarInstructions.share);
  for (LaunchIndices& alike :
       Bands(launches, anchors, &LaunchEvidence::instructions, gap, kInstructionBand)) {
    for (LaunchIndices& band : Bands(launches, std::move(alike), &LaunchEvidence::duration_ns,
                                     kSimilarDuration, kDurationBand)) {
      kinds.push_back(Describe(launches, std::move(band)));
    }
  }
  if (kinds.size() > 1) AbsorbStrays(kinds);
  return kinds;
}

// Arguments that differ without changing the work leave kinds that each lack passes. Those are
// pooled where instructions and time agree. Kinds that have every pass are never pooled together.
std::vector<KindOfWork> PoolIncomplete(std::vector<KindOfWork> kinds, bool restless) {
  uint64_t every_pass = 0;
  std::vector<double> counts;
  for (const KindOfWork& kind : kinds) {
    if (std::isnan(kind.instructions.low)) return kinds;
    every_pass |= kind.passes;
    counts.push_back(kind.instructions.low);
  }
  const Tolerance gap = restless ? GapBetweenKinds(std::move(counts), 0.02) : kSameInstructions;
  const Tolerance time = restless ? kSimilarDuration : kSameDuration;
  std::ranges::stable_sort(kinds, {}, [](const KindOfWork& kind) { return kind.instructions.low; });

  std::vector<KindOfWork> pooled;
  std::vector<bool> has_complete_part;
  for (KindOfWork& kind : kinds) {
    const bool complete = kind.passes == every_pass;
    const auto is_twin = [&](const KindOfWork& other) {
      return other.instructions.Admits(kind.instructions.low, gap) &&
             kPooledInstructionBand.Allows(other.instructions.low, kind.instructions.low) &&
             time.Allows(other.typical_duration_ns, kind.typical_duration_ns);
    };
    // Sorted as they are, only the last few can match.
    const auto recent = pooled.end() - std::min<ptrdiff_t>(std::ssize(pooled), 64);
    const size_t twin = std::find_if(recent, pooled.end(), is_twin) - pooled.begin();
    kind.has_twin = twin < pooled.size();
    if (kind.has_twin) ++pooled[twin].argument_variants;
    if (kind.has_twin && !(complete && has_complete_part[twin])) {
      Absorb(pooled[twin], kind);
      has_complete_part[twin] = has_complete_part[twin] || complete;
    } else {
      pooled.push_back(std::move(kind));
      has_complete_part.push_back(complete);
    }
  }
  return pooled;
}

}  // namespace

void Interval::Add(double value) {
  low = std::fmin(low, value);
  high = std::fmax(high, value);
}

bool Interval::Admits(double value, Tolerance tolerance) const {
  return (value >= low && value <= high) || tolerance.Allows(value, low) ||
         tolerance.Allows(value, high);
}

std::vector<LaunchIndices> Bands(Launches launches, LaunchIndices members,
                                 double LaunchEvidence::*number, Tolerance gap, Tolerance width) {
  const auto value = [&](uint32_t i) { return launches[i].*number; };
  std::vector<LaunchIndices> bands;
  const auto known = std::stable_partition(members.begin(), members.end(),
                                           [&](uint32_t i) { return std::isnan(value(i)); });
  if (known != members.begin()) bands.emplace_back(members.begin(), known);
  std::ranges::stable_sort(known, members.end(), {}, value);
  for (auto at = known; at != members.end(); ++at) {
    if (at == known || !gap.Allows(value(bands.back().back()), value(*at)) ||
        !width.Allows(value(bands.back().front()), value(*at))) {
      bands.emplace_back();
    }
    bands.back().push_back(*at);
  }
  return bands;
}

bool HasRestlessArguments(Launches launches) {
  constexpr size_t kMostDeliberateVariants = 16;
  std::unordered_set<uint64_t> variants;
  for (const LaunchEvidence& launch : launches) {
    variants.insert(launch.arguments);
    if (variants.size() > kMostDeliberateVariants) return true;
  }
  return false;
}

std::vector<KindOfWork> FindKindsOfWork(Launches launches) {
  std::vector<KindOfWork> kinds;
  const std::map<uint64_t, LaunchIndices> by_arguments = AnchorsByArguments(launches);
  for (const auto& [arguments, anchors] : by_arguments) {
    std::ranges::move(SplitEqualArguments(launches, anchors), std::back_inserter(kinds));
  }
  if (by_arguments.size() < 2) return kinds;
  return PoolIncomplete(std::move(kinds), HasRestlessArguments(launches));
}

}  // namespace ridge
