#include "core/ledger.hpp"

#include <algorithm>

#include "record/amd_counter.hpp"
#include "select/likeness.hpp"

namespace ridge::collector {
namespace {

// These keep memory flat in programs whose shapes or arguments never stop changing.
constexpr size_t kMostFamilies = 1 << 14;
constexpr size_t kMostVariants = 128;
constexpr size_t kMostBuffers = 8;

// Beyond this many, a new set of arguments is not by itself a reason to count.
constexpr uint64_t kMostDeliberateVariants = 16;

const Tally kNothingCounted;

}  // namespace

Ledger::Ledger(const record::Plan& plan) {
  for (size_t i = 0; i < plan.passes.size(); ++i) {
    const record::Pass& pass = plan.passes[i];
    rotated_[i] = pass.extra_runs == 0;
    surveying_[i] =
        rotated_[i] && (std::ranges::count(pass.counters, kSentinelCounter) > 0 ||
                        std::ranges::count(pass.counters, record::kAmdCycleCounter) > 0);
  }
}

Ledger::Sighting Ledger::Observe(WorkKey key, uint64_t buffers_hash) {
  ++launches_;
  if (families_.size() >= kMostFamilies && !families_.contains(key.family)) return {};
  Family& family = families_[key.family];
  Sighting sighting{.gap = family.together.Launches() ? launches_ - family.together.LastSeen() : 0};

  if (!family.by_arguments.contains(key.arguments)) {
    sighting.is_new = family.fruitless_replays < 2 && family.variants < kMostDeliberateVariants;
    if (++family.variants % kMostVariants == 0) {
      std::erase_if(family.by_arguments,
                    [](const auto& variant) { return variant.second.Launches() == 1; });
    }
    if (family.by_arguments.size() < kMostVariants) family.by_arguments[key.arguments];
  }
  std::vector<uint64_t>& buffers = family.first_buffers;
  if (buffers.size() < kMostBuffers && std::ranges::count(buffers, buffers_hash) == 0) {
    buffers.push_back(buffers_hash);
    sighting.is_new = sighting.is_new || family.fruitless_replays == 0;
  }
  ForTallies(key, [&](Tally& tally) { tally.Observe(launches_); });
  gpu_ns_ += family.together.MeanDuration();
  return sighting;
}

const Tally* Ledger::Deciding(WorkKey key) const {
  const auto found = families_.find(key.family);
  if (found == families_.end())
    return families_.size() < kMostFamilies ? &kNothingCounted : nullptr;
  const Family& family = found->second;
  const auto variant = family.by_arguments.find(key.arguments);
  const Tally& own = variant == family.by_arguments.end() ? kNothingCounted : variant->second;
  constexpr uint64_t kClearlyDeliberate = 16;
  if (own.IsTight() && own.Launches() >= kClearlyDeliberate) return &own;
  const bool arguments_are_noise = family.examined_variants > 2 * family.together.KindCount();
  const bool is_one_of_many = own.Launches() <= 1 && family.variants > kMostDeliberateVariants;
  return arguments_are_noise || is_one_of_many ? &family.together : &own;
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

const Tally* Ledger::DecidingIfItMatters(WorkKey key) const {
  const Tally* tally = Deciding(key);
  const auto family = families_.find(key.family);
  if (family == families_.end()) return tally;
  double mean_ns = tally->MeanDuration();
  if (mean_ns == 0) mean_ns = family->second.together.MeanDuration();
  const double time_ns = mean_ns * static_cast<double>(std::max<uint64_t>(tally->Launches(), 1));
  return time_ns > 0 && time_ns < LeastTime() ? nullptr : tally;
}

PassSet Ledger::Unattempted(WorkKey key) const {
  const Tally* tally = DecidingIfItMatters(key);
  return tally ? rotated_ & ~tally->Attempted() : PassSet();
}

PassSet Ledger::Missing(WorkKey key) const {
  const Tally* tally = DecidingIfItMatters(key);
  return tally ? tally->Missing(rotated_, LeastTime()) : PassSet();
}

PassSet Ledger::Wanted(WorkKey key) const {
  const Tally* tally = DecidingIfItMatters(key);
  if (!tally) return {};
  const PassSet missing = tally->Missing(rotated_, LeastTime());
  return missing.none() && tally->WantsSurvey() ? surveying_ : missing;
}

bool Ledger::IsInTightLoop(WorkKey key) const {
  constexpr uint64_t kFewestTurns = 24;
  const Tally* tally = Deciding(key);
  return tally && tally->IsTight() && tally->Launches() >= kFewestTurns;
}

template <typename Action>
void Ledger::ForTallies(WorkKey key, Action action) {
  const auto family = families_.find(key.family);
  if (family == families_.end()) return;
  action(family->second.together);
  const auto variant = family->second.by_arguments.find(key.arguments);
  if (variant != family->second.by_arguments.end()) action(variant->second);
}

void Ledger::Attempt(WorkKey key, const PassSet& passes) {
  ForTallies(key, [&](Tally& tally) { tally.Attempt(passes); });
}

void Ledger::Add(WorkKey key, const Finding& finding, bool replayed) {
  const auto found = families_.find(key.family);
  if (found == families_.end()) return;
  Family& family = found->second;
  const PassSet passes_of_twin = family.together.PassesOfTwin(finding);
  const bool is_news = family.together.Add(finding);
  if (replayed) family.fruitless_replays = is_news ? 0 : family.fruitless_replays + 1;

  const auto variant = family.by_arguments.find(key.arguments);
  if (variant == family.by_arguments.end()) return;
  Tally& own = variant->second;
  if (!own.Add(finding) || own.KindCount() > 1) return;
  ++family.examined_variants;
  // The analysis pools such twins, and in a large program counting them apart is too dear.
  if (IsLargeProgram() && passes_of_twin.any()) own.Attempt(passes_of_twin);
}

void Ledger::AddTime(WorkKey key, double duration_ns) {
  ForTallies(key, [&](Tally& tally) { tally.AddTime(duration_ns); });
}

}  // namespace ridge::collector
