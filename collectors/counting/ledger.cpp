#include "counting/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "record/amd_counter.hpp"

namespace ridge::collector {
namespace {

// These keep memory flat in programs whose shapes or arguments never stop changing.
constexpr size_t kMostFamilies = 1 << 14;
constexpr size_t kMostVariants = 128;
constexpr size_t kMostBuffers = 8;
constexpr size_t kMostFindings = 1024;

const Tally kNothingCounted;

// The passes that some of these classes lack, and that are worth another try.
PassSet Retries(const Tally& tally, const LaunchClassifier& classes, const auto& numbers) {
  double anchors = 0;
  double time_ns = 0;
  for (const uint32_t number : numbers) {
    const auto count = static_cast<double>(classes[number].anchors.size());
    anchors += count;
    if (count > 0) time_ns += count * classes[number].typical_ns;
  }
  PassSet passes;
  for (const uint32_t number : numbers) {
    const LaunchClass& group = classes[number];
    const auto count = static_cast<double>(group.anchors.size());
    if (count == 0 || count == anchors) continue;
    passes |= tally.WorthRetrying(group, count / anchors, count * group.typical_ns / time_ns);
  }
  return passes;
}

}  // namespace

Ledger::Ledger(const record::Plan& plan, uint8_t readings) : readings_(readings) {
  static_assert(PassSet().size() == record::kMostPasses);
  for (size_t i = 0; i < std::min(plan.passes.size(), record::kMostPasses); ++i) {
    const record::Pass& pass = plan.passes[i];
    rotated_[i] = pass.extra_runs == 0;
    surveying_[i] = std::ranges::count(pass.counters, kSentinelCounter) > 0 ||
                    std::ranges::count(pass.counters, record::kAmdCycleCounter) > 0;
  }
}

const LaunchClassifier& Ledger::Family::Classes() const {
  return classifier ? *classifier : classifier.emplace(counted);
}

const Tally& Ledger::Family::Deciding(uint64_t arguments) const {
  const auto variant = by_arguments.find(arguments);
  const Tally& own = variant == by_arguments.end() ? kNothingCounted : variant->second;
  constexpr uint64_t kClearlyDeliberate = 16;
  if (own.IsTight() && own.Launches() >= kClearlyDeliberate) return own;
  const bool is_one_of_many = own.Launches() <= 1 && variants > kMostDeliberateVariants;
  return is_one_of_many || Classes().AreArgumentsNoise() ? together : own;
}

void Ledger::ForTallies(WorkKey key, auto action) {
  const auto family = families_.find(key.family);
  if (family == families_.end()) return;
  action(family->second.together);
  const auto variant = family->second.by_arguments.find(key.arguments);
  if (variant != family->second.by_arguments.end()) action(variant->second);
}

Ledger::Sighting Ledger::Observe(WorkKey key, uint64_t buffers) {
  ++launches_;
  if (families_.size() >= kMostFamilies && !families_.contains(key.family)) return {};
  Family& family = families_[key.family];
  Sighting sighting{.position = family.together.Launches()};
  if (sighting.position > 0) sighting.gap = launches_ - family.together.LastSeen();

  if (!family.by_arguments.contains(key.arguments)) {
    sighting.is_new = family.fruitless_replays < 2 && family.variants < kMostDeliberateVariants;
    if (++family.variants % kMostVariants == 0) {
      std::erase_if(family.by_arguments,
                    [](const auto& variant) { return variant.second.Launches() == 1; });
    }
    if (family.by_arguments.size() < kMostVariants) family.by_arguments[key.arguments];
  }
  if (family.first_buffers.size() < kMostBuffers &&
      std::ranges::count(family.first_buffers, buffers) == 0) {
    family.first_buffers.push_back(buffers);
    sighting.is_new = sighting.is_new || family.fruitless_replays == 0;
  }
  ForTallies(key, [&](Tally& tally) { tally.Observe(launches_); });
  gpu_ns_ += family.together.MeanDuration();
  return sighting;
}

// In a large program, launches that take less time than this in all are counted when a pass happens
// to be running, but none is started for them.
double Ledger::LeastTime() const {
  if (!IsLargeProgram()) return 0;
  // The longer it has run, the more it takes to slow the program down again.
  constexpr double kShareOfTime = 5e-4;
  constexpr double kLaunchesPerRise = 10'000;
  constexpr double kHighestFactor = 8;
  return kShareOfTime * gpu_ns_ *
         std::min(1 + static_cast<double>(launches_) / kLaunchesPerRise, kHighestFactor);
}

const Tally& Ledger::TallyOf(WorkKey key) const {
  const auto family = families_.find(key.family);
  return family == families_.end() ? kNothingCounted : family->second.Deciding(key.arguments);
}

Ledger::Needs Ledger::NeedsOf(WorkKey key) const {
  const auto found = families_.find(key.family);
  if (found == families_.end())
    return families_.size() < kMostFamilies ? Needs{rotated_, rotated_, rotated_} : Needs{};
  const Family& family = found->second;
  const Tally& tally = family.Deciding(key.arguments);
  double mean_ns = (tally.MeanDuration() > 0 ? tally : family.together).MeanDuration();
  // Otherwise a loop that brings a new tiny shape at every turn would never get past the summary.
  if (const auto kernel = longest_ns_.find(key.Kernel());
      mean_ns == 0 && kernel != longest_ns_.end())
    mean_ns = kernel->second;
  const double time_ns = mean_ns * static_cast<double>(std::max<uint64_t>(tally.Launches(), 1));
  if (time_ns > 0 && time_ns < LeastTime()) return {};

  const LaunchClassifier& classes = family.Classes();
  const PassSet retries =
      &tally == &family.together
          ? Retries(tally, classes, std::views::iota(size_t{0}, classes.ClassCount()))
          : Retries(tally, classes, classes.Candidates(key.arguments));
  Needs needs{.untried = rotated_ & ~tally.Done()};
  needs.missing = needs.untried | (retries & rotated_);
  needs.wanted =
      needs.missing.none() && tally.WantsSurvey() ? surveying_ & rotated_ : needs.missing;
  return needs;
}

void Ledger::Attempt(const Finding& finding) {
  ForTallies(finding.key, [&](Tally& tally) { tally.Attempt(finding.launch.passes, readings_); });
}

void Ledger::Withdraw(const Finding& finding) {
  ForTallies(finding.key, [&](Tally& tally) { tally.Withdraw(finding.launch.passes); });
}

void Ledger::Add(const Finding& finding) {
  const auto found = families_.find(finding.key.family);
  if (found == families_.end()) return;
  Family& family = found->second;
  const LaunchEvidence& launch = finding.launch;
  if (launch.passes.count() > 1) {
    const bool is_known = std::ranges::any_of(family.counted, [&](const LaunchEvidence& other) {
      return kSameInstructions.Allows(launch.instructions, other.instructions) &&
             kSimilarDuration.Allows(launch.duration_ns, other.duration_ns);
    });
    family.fruitless_replays = is_known ? family.fruitless_replays + 1 : 0;
  }
  if (!std::isnan(launch.duration_ns)) {
    ForTallies(finding.key, [&](Tally& tally) { tally.AddTime(launch.duration_ns, true); });
    double& longest_ns = longest_ns_[finding.key.Kernel()];
    longest_ns = std::max(longest_ns, launch.duration_ns);
  }
  if (family.counted.size() == kMostFindings) return;
  family.classifier.reset();
  family.counted.push_back(launch);
}

void Ledger::AddTime(WorkKey key, double duration_ns) {
  const auto family = families_.find(key.family);
  if (family == families_.end()) return;
  const LaunchClassifier& classes = family->second.Classes();
  const bool is_explained =
      classes.ClassCount() == 0 ||
      classes.Match({.arguments = key.arguments, .duration_ns = duration_ns}).has_value();
  ForTallies(key, [&](Tally& tally) { tally.AddTime(duration_ns, is_explained); });
}

}  // namespace ridge::collector
