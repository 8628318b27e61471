#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/statistics.hpp"
#include "select/launch_classifier.hpp"

namespace ridge {
namespace {

using Anchors = std::vector<const LaunchEvidence*>;
using Band = std::span<const LaunchEvidence*>;

// A limit on a whole band, so that work which grows in small steps is not chained into one class.
constexpr Tolerance kDurationBand{.share = 0.6, .slack = 6000};

// Either all of them have a time or none has, and likewise an instruction count.
std::map<uint64_t, Anchors> AnchorsByArguments(std::span<const LaunchEvidence> launches) {
  const auto worth = [](const LaunchEvidence& launch) {
    if (launch.passes.none()) return 0;
    return 1 + !std::isnan(launch.instructions) + 2 * !std::isnan(launch.duration_ns);
  };
  int best = 1;
  for (const LaunchEvidence& launch : launches) best = std::max(best, worth(launch));
  std::map<uint64_t, Anchors> anchors;
  for (const LaunchEvidence& launch : launches) {
    if (worth(launch) == best) anchors[launch.arguments].push_back(&launch);
  }
  return anchors;
}

// Sorts `members` by one of their numbers, and cuts them wherever neighbours lie further apart than
// `gap` or a band would grow wider than `width`.
std::vector<Band> Cut(Band members, double LaunchEvidence::*number, Tolerance gap,
                      std::optional<Tolerance> width = {}) {
  if (std::isnan(members.front()->*number)) return {members};
  std::ranges::stable_sort(members, {}, number);
  std::vector<Band> bands;
  for (size_t first = 0, next = 1; first < members.size(); ++next) {
    if (next < members.size() && gap.Allows(members[next - 1]->*number, members[next]->*number) &&
        (!width || width->Allows(members[first]->*number, members[next]->*number))) {
      continue;
    }
    bands.push_back(members.subspan(first, next - first));
    first = next;
  }
  return bands;
}

// A gap well above the usual one between sorted instruction counts separates work, not noise.
Tolerance GapBetweenClasses(const Anchors& anchors) {
  std::vector<double> counts;
  for (const LaunchEvidence* anchor : anchors) {
    if (anchor->instructions > 0) counts.push_back(anchor->instructions);
  }
  if (counts.size() < 4) return kSameInstructions;
  std::ranges::sort(counts);
  std::vector<double> gaps;
  for (size_t i = 1; i < counts.size(); ++i) gaps.push_back(counts[i] / counts[i - 1] - 1);
  return {std::clamp(8 * Median(gaps), kSameInstructions.share, kSimilarInstructions.share)};
}

void AddAnchors(LaunchClass& group, std::span<const LaunchEvidence* const> anchors) {
  for (const LaunchEvidence* anchor : anchors) {
    group.anchors.push_back(anchor);
    group.instructions.Add(anchor->instructions);
    group.durations.Add(anchor->duration_ns);
    group.passes |= anchor->passes;
  }
}

// Now and then a launch is slow, or spins longer on a barrier. Such a stray is no class of its own,
// which uncounted launches could go to and which would lack passes.
void AbsorbStrays(std::vector<LaunchClass>& classes) {
  constexpr size_t kAnchorsPerStray = 10;
  const auto size = [](const LaunchClass& group) { return group.anchors.size(); };
  std::ranges::stable_sort(classes, std::greater(), size);
  for (LaunchClass& usual : classes) {
    if (size(usual) < kAnchorsPerStray) continue;
    const LaunchClass before = usual;
    const Tolerance spins = usual.Polls() ? kSimilarInstructions : kSameInstructions;
    for (LaunchClass& group : classes) {
      if (kAnchorsPerStray * size(group) <= size(before) && !std::isnan(group.instructions.low) &&
          before.instructions.Admits(group.instructions.low, spins) &&
          kDurationBand.Allows(usual.typical_ns, group.typical_ns)) {
        AddAnchors(usual, std::exchange(group.anchors, {}));
      }
    }
  }
  std::erase_if(classes, [](const LaunchClass& group) { return group.anchors.empty(); });
}

std::vector<LaunchClass> SplitEqualArguments(Anchors& anchors) {
  const Tolerance gap = GapBetweenClasses(anchors);
  std::vector<LaunchClass> classes;
  for (const Band alike : Cut(anchors, &LaunchEvidence::instructions, gap)) {
    for (const Band band :
         Cut(alike, &LaunchEvidence::duration_ns, kSimilarDuration, kDurationBand)) {
      LaunchClass& group = classes.emplace_back();
      AddAnchors(group, band);
      group.typical_ns = band[band.size() / 2]->duration_ns;
    }
  }
  AbsorbStrays(classes);
  return classes;
}

// Arguments that differ without changing the work leave classes that each lack passes. Such twins
// are pooled where instructions and time agree. Two that have every pass stay apart.
std::vector<LaunchClass> PoolTwins(std::vector<LaunchClass> classes, bool are_restless) {
  PassSet every_pass;
  for (const LaunchClass& group : classes) every_pass |= group.passes;
  const Tolerance time = are_restless ? kSimilarDuration : kSameDuration;
  std::ranges::stable_sort(classes, {}, [](const auto& group) { return group.instructions.low; });

  std::vector<LaunchClass> pools;
  std::vector<bool> has_complete_part;
  size_t first_near = 0;
  for (LaunchClass& group : classes) {
    const double count = group.instructions.low;
    while (first_near < pools.size() &&
           !kSimilarInstructions.Allows(pools[first_near].instructions.low, count)) {
      ++first_near;
    }
    size_t twin = first_near;
    while (twin < pools.size() && !(pools[twin].instructions.Admits(count, kSameInstructions) &&
                                    time.Allows(pools[twin].typical_ns, group.typical_ns))) {
      ++twin;
    }
    const bool is_complete = group.passes == every_pass;
    if (twin < pools.size()) ++pools[twin].variants;
    if (twin < pools.size() && !(is_complete && has_complete_part[twin])) {
      AddAnchors(pools[twin], group.anchors);
      if (is_complete) has_complete_part[twin] = true;
    } else {
      if (twin < pools.size()) group.variants = 0;  // Its twin has counted it.
      pools.push_back(std::move(group));
      has_complete_part.push_back(is_complete);
    }
  }
  return pools;
}

}  // namespace

std::vector<LaunchClass> ClassesOfAnchors(std::span<const LaunchEvidence> launches) {
  std::map<uint64_t, Anchors> by_arguments = AnchorsByArguments(launches);
  std::vector<LaunchClass> classes;
  for (auto& [arguments, anchors] : by_arguments)
    std::ranges::move(SplitEqualArguments(anchors), std::back_inserter(classes));
  if (by_arguments.size() < 2 || std::isnan(classes.front().instructions.low)) return classes;
  std::set<uint64_t> variants;
  for (size_t i = 0; i < launches.size() && variants.size() <= kMostDeliberateVariants; ++i)
    variants.insert(launches[i].arguments);
  return PoolTwins(std::move(classes), variants.size() > kMostDeliberateVariants);
}

}  // namespace ridge
