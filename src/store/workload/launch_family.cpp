#include "store/workload/launch_family.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/statistics.hpp"
#include "store/workload/launch_anchors.hpp"

namespace ridge {
namespace {

using Launches = std::span<const LaunchEvidence>;
using Label = uint32_t;
using Labels = std::vector<Label>;

constexpr Label kNoLabel = std::numeric_limits<Label>::max();

void AddOnce(Labels& labels, Label label) {
  if (std::ranges::find(labels, label) == labels.end()) labels.push_back(label);
}

// The labels of one turn of the shortest loop that the known labels confirm; empty if there is
// none.
Labels FindLoop(const Labels& labels) {
  constexpr size_t kLongestLoop = 64;
  LaunchIndices known;
  for (uint32_t i = 0; i < labels.size(); ++i) {
    if (labels[i] != kNoLabel) known.push_back(i);
  }
  for (size_t length = 2; length <= kLongestLoop && 2 * length <= known.size(); ++length) {
    Labels turn(length, kNoLabel);
    const bool holds = std::ranges::all_of(known, [&](uint32_t i) {
      if (turn[i % length] == kNoLabel) turn[i % length] = labels[i];
      return turn[i % length] == labels[i];
    });
    if (holds) return turn;
  }
  return {};
}

// Finds, for each launch that is no anchor, the kind of work that it resembles.
class Matcher {
 public:
  Matcher(Launches launches, std::vector<KindOfWork> kinds)
      : launches_(launches), kinds_(std::move(kinds)), anchor_labels_(launches.size(), kNoLabel) {
    ptrdiff_t anchor_count = 0;
    for (Label label = 0; label < kinds_.size(); ++label) {
      for (const uint32_t i : kinds_[label].anchors) {
        anchor_labels_[i] = label;
        AddOnce(by_arguments_[launches[i].arguments], label);
        AddOnce(by_buffers_[launches[i].buffers], label);
      }
      anchor_count += std::ssize(kinds_[label].anchors);
    }
    // If nearly every anchor is a kind of its own, new arguments do mean new work.
    const bool arguments_matter =
        3 * std::ranges::count(kinds_, false, &KindOfWork::has_twin) > anchor_count;
    for (Label label = 0; label < kinds_.size() && !arguments_matter; ++label) {
      if (kinds_[label].argument_variants >= 3) for_any_arguments_.push_back(label);
      if (kinds_[label].argument_variants >= 2) for_equal_instructions_.push_back(label);
    }
    loop_ = FindLoop(anchor_labels_);
    AllowForDisturbance();
  }

  Label Match(uint32_t index) {
    const Label label = BestKind(index);
    if (label != kNoLabel) kinds_[label].passes |= launches_[index].passes;
    return label;
  }

 private:
  [[nodiscard]] Label BestKind(uint32_t index) const {
    if (anchor_labels_[index] != kNoLabel) return anchor_labels_[index];
    const LaunchEvidence& launch = launches_[index];
    Labels fitting = CandidatesFor(launch);
    std::erase_if(fitting, [&](Label label) { return !Fits(launch, kinds_[label]); });
    if (fitting.size() < 2) return fitting.empty() ? kNoLabel : fitting.front();

    if (!std::isnan(launch.instructions)) {
      Prefer(fitting, [&](Label label) {
        return kinds_[label].instructions.Admits(launch.instructions, kSameInstructions);
      });
    }
    if (const auto found = by_buffers_.find(launch.buffers); found != by_buffers_.end()) {
      Prefer(fitting, [&](Label label) { return std::ranges::count(found->second, label) > 0; });
    }
    if (!loop_.empty()) {
      Prefer(fitting, [&](Label label) { return label == loop_[index % loop_.size()]; });
    }
    if (fitting.size() > 1 && std::isnan(launch.duration_ns)) return KindOfPatched(launch, fitting);
    return *std::ranges::min_element(fitting, {}, [&](Label label) {
      return std::abs(kinds_[label].typical_duration_ns - launch.duration_ns);
    });
  }

  // A launch with patched code has no time, but what it counts are instructions. Kinds that execute
  // the same ones are equally right for it, so it goes to one that still lacks its pass.
  [[nodiscard]] Label KindOfPatched(const LaunchEvidence& launch, Labels fitting) const {
    const auto executes_the_same = [&](Label label) {
      return kinds_[label].instructions.Admits(launch.instructions, kSameInstructions);
    };
    if (std::isnan(launch.instructions) || !std::ranges::all_of(fitting, executes_the_same))
      return kNoLabel;
    Prefer(fitting, [&](Label label) { return (launch.passes & ~kinds_[label].passes) != 0; });
    return *std::ranges::max_element(fitting, {},
                                     [&](Label label) { return kinds_[label].anchors.size(); });
  }

  [[nodiscard]] const Labels& CandidatesFor(const LaunchEvidence& launch) const {
    const auto found = by_arguments_.find(launch.arguments);
    if (found != by_arguments_.end()) return found->second;
    return std::isnan(launch.instructions) ? for_any_arguments_ : for_equal_instructions_;
  }

  static bool Fits(const LaunchEvidence& launch, const KindOfWork& kind) {
    // Patching makes a kernel that polls, and so never repeats its count exactly, poll more often.
    const bool steady = kind.instructions.low == kind.instructions.high;
    constexpr Tolerance kSteady{.share = 0.01};
    constexpr Tolerance kUnsteady{.share = 0.25};
    return kind.instructions.Admits(launch.instructions, steady ? kSteady : kUnsteady) &&
           kind.durations.Admits(launch.duration_ns, kSimilarDuration);
  }

  // Keeps the labels that meet the condition, if any does.
  template <typename Condition>
  static void Prefer(Labels& labels, Condition condition) {
    if (std::ranges::any_of(labels, condition)) std::erase_if(labels, std::not_fn(condition));
  }

  // Counted launches run alone on an idle GPU, and may all be faster or slower than the others.
  // Where several showed only one kind of work, the first uncounted ones after them give its time.
  void AllowForDisturbance() {
    constexpr size_t kFewestAnchors = 3;
    constexpr size_t kFollowers = 5;
    std::vector<std::vector<double>> followers(kinds_.size());
    std::vector<size_t> anchors_seen(kinds_.size());
    for (uint32_t i = 0; i < launches_.size(); ++i) {
      const LaunchEvidence& launch = launches_[i];
      if (anchor_labels_[i] != kNoLabel) ++anchors_seen[anchor_labels_[i]];
      const Labels& candidates = CandidatesFor(launch);
      if (launch.passes != 0 || std::isnan(launch.duration_ns) || candidates.size() != 1) continue;
      const Label label = candidates.front();
      if (anchors_seen[label] >= kFewestAnchors && followers[label].size() < kFollowers) {
        followers[label].push_back(launch.duration_ns);
      }
    }
    for (Label label = 0; label < kinds_.size(); ++label) {
      if (followers[label].size() == kFollowers) {
        kinds_[label].durations.Add(Median(followers[label]));
      }
    }
  }

  Launches launches_;
  std::vector<KindOfWork> kinds_;
  Labels anchor_labels_;
  std::unordered_map<uint64_t, Labels> by_arguments_;
  std::unordered_map<uint64_t, Labels> by_buffers_;
  // Kinds that anchors with different arguments share. A launch's own count lowers the bar.
  Labels for_any_arguments_;
  Labels for_equal_instructions_;
  Labels loop_;
};

// Launches that resemble no anchor are grouped among themselves. Counted ones stay alone unless
// their arguments agree; uncounted ones have no counters to mix.
void LabelTheRest(Launches launches, Label next, Labels& labels) {
  const bool restless = HasRestlessArguments(launches);
  std::map<std::optional<uint64_t>, LaunchIndices> groups;
  for (uint32_t i = 0; i < launches.size(); ++i) {
    if (labels[i] != kNoLabel) continue;
    const bool pooled = restless && launches[i].passes == 0;
    groups[pooled ? std::nullopt : std::optional(launches[i].arguments)].push_back(i);
  }
  for (auto& [arguments, members] : groups) {
    for (LaunchIndices& alike : Bands(launches, std::move(members), &LaunchEvidence::instructions,
                                      kSameInstructions, kSimilarInstructions)) {
      for (const LaunchIndices& band :
           Bands(launches, std::move(alike), &LaunchEvidence::duration_ns, kSimilarDuration,
                 kSimilarDuration)) {
        for (const uint32_t i : band) labels[i] = next;
        ++next;
      }
    }
  }
}

}  // namespace

std::vector<uint32_t> SplitFamily(Launches launches) {
  std::vector<KindOfWork> kinds = FindKindsOfWork(launches);
  const auto kind_count = static_cast<Label>(kinds.size());
  Matcher matcher(launches, std::move(kinds));
  Labels labels(launches.size());
  for (uint32_t i = 0; i < launches.size(); ++i) labels[i] = matcher.Match(i);
  LabelTheRest(launches, kind_count, labels);
  return labels;
}

}  // namespace ridge
