#include "select/launch_classifier.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/statistics.hpp"

namespace ridge {
namespace {

constexpr uint32_t kNoClass = std::numeric_limits<uint32_t>::max();

bool Fits(const LaunchEvidence& launch, const LaunchClass& group) {
  // Patched code makes a kernel that polls do so more often.
  constexpr Tolerance kPatchedPolling{.share = 0.25};
  return group.durations.Admits(launch.duration_ns, kSimilarDuration) &&
         group.instructions.Admits(launch.instructions,
                                   group.Polls() ? kPatchedPolling : kSameInstructions);
}

}  // namespace

LaunchClassifier::LaunchClassifier(std::span<const LaunchEvidence> known)
    : known_(known), classes_(ClassesOfAnchors(known)), known_classes_(known.size(), kNoClass) {
  size_t anchors = 0;
  size_t distinct = 0;
  for (uint32_t number = 0; number < classes_.size(); ++number) {
    LaunchClass& group = classes_[number];
    for (const LaunchEvidence* anchor : group.anchors) {
      known_classes_[anchor - known.data()] = number;
      group.buffers.push_back(anchor->buffers);
      ClassNumbers& numbers = by_arguments_[anchor->arguments];
      if (numbers.empty() || numbers.back() != number) numbers.push_back(number);
    }
    std::ranges::sort(group.buffers);
    anchors += group.anchors.size();
    distinct += group.variants > 0;
    if (group.variants >= 3) for_any_arguments_.push_back(number);
  }
  // If nearly every anchor is a class of its own, new arguments do mean new work.
  if (3 * distinct > anchors) for_any_arguments_.clear();
  if (classes_.size() > 1) FindLoop();
  AllowForDisturbance();
  for (size_t i = 0; i < known.size(); ++i) {
    if (known_classes_[i] != kNoClass) continue;
    known_classes_[i] = Place(known[i]);
    classes_[known_classes_[i]].passes |= known[i].passes;
  }
}

// The shortest loop that every anchor confirms.
void LaunchClassifier::FindLoop() {
  constexpr size_t kLongestLoop = 64;
  const size_t anchors = known_.size() - std::ranges::count(known_classes_, kNoClass);
  for (size_t length = 2; length <= std::min(kLongestLoop, anchors / 2); ++length) {
    loop_.assign(length, kNoClass);
    bool holds = true;
    for (size_t i = 0; i < known_.size() && holds; ++i) {
      if (known_classes_[i] == kNoClass) continue;
      uint32_t& expected = loop_[known_[i].position % length];
      if (expected == kNoClass) expected = known_classes_[i];
      holds = expected == known_classes_[i];
    }
    if (holds) return;
  }
  loop_.clear();
}

// Counted launches run alone on an idle GPU, and may all be faster or slower than the others.
// Where they showed only one class, the first uncounted ones after them give its time.
void LaunchClassifier::AllowForDisturbance() {
  constexpr size_t kFollowers = 5;
  std::vector<std::vector<double>> followers(classes_.size());
  for (const LaunchEvidence& launch : known_) {
    if (launch.passes.any() || std::isnan(launch.duration_ns)) continue;
    const ClassNumbers& candidates = Candidates(launch.arguments);
    if (candidates.size() != 1) continue;
    std::vector<double>& times = followers[candidates[0]];
    times.push_back(launch.duration_ns);
    if (times.size() == kFollowers) classes_[candidates[0]].durations.Add(Median(times));
  }
}

const ClassNumbers& LaunchClassifier::Candidates(uint64_t arguments) const {
  const auto found = by_arguments_.find(arguments);
  return found != by_arguments_.end() ? found->second : for_any_arguments_;
}

std::optional<uint32_t> LaunchClassifier::Match(const LaunchEvidence& launch) const {
  const auto hints = [&](uint32_t number) {
    return std::pair(std::ranges::binary_search(classes_[number].buffers, launch.buffers),
                     !loop_.empty() && loop_[launch.position % loop_.size()] == number);
  };
  // A launch with patched code has no time, and one that shared the GPU has neither number.
  const auto distance = [&](uint32_t number) {
    const LaunchClass& group = classes_[number];
    return std::abs(std::isnan(launch.duration_ns) ? group.instructions.low - launch.instructions
                                                   : group.typical_ns - launch.duration_ns);
  };
  std::optional<uint32_t> best;
  bool is_tied = false;
  for (const uint32_t number : Candidates(launch.arguments)) {
    if (!Fits(launch, classes_[number]) || (best && hints(number) < hints(*best))) continue;
    is_tied = best && hints(number) == hints(*best);
    if (!is_tied || distance(number) < distance(*best)) best = number;
  }
  return is_tied && std::isnan(distance(*best)) ? std::nullopt : best;
}

uint32_t LaunchClassifier::Classify(const LaunchEvidence& launch) {
  const bool is_known =
      next_known_ < known_.size() && known_[next_known_].position == launch.position;
  return is_known ? known_classes_[next_known_++] : Place(launch);
}

uint32_t LaunchClassifier::Place(const LaunchEvidence& launch) {
  if (const std::optional<uint32_t> number = Match(launch)) return *number;
  // Uncounted launches have no counters to mix, so restless arguments need not keep them apart.
  constexpr uint64_t kAnyArguments = ~uint64_t{0};
  const bool is_pooled = without_anchors_.size() >= kMostDeliberateVariants &&
                         launch.passes.none() && !without_anchors_.contains(launch.arguments);
  ClassNumbers& alike = without_anchors_[is_pooled ? kAnyArguments : launch.arguments];
  for (const uint32_t number : alike) {
    const LaunchClass& group = classes_[number];
    if (std::isnan(group.typical_ns) == std::isnan(launch.duration_ns) &&
        std::isnan(group.instructions.low) == std::isnan(launch.instructions) &&
        Fits(launch, group)) {
      return number;
    }
  }
  LaunchClass& group = classes_.emplace_back(LaunchClass{.typical_ns = launch.duration_ns});
  group.instructions.Add(launch.instructions);
  group.durations.Add(launch.duration_ns);
  return alike.emplace_back(classes_.size() - 1);
}

}  // namespace ridge
