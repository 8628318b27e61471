#include "core/ledger.hpp"

#include <algorithm>

#include "filter/likeness.hpp"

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
    surveying_[i] = rotated_[i] && std::ranges::count(pass.counters, kSentinelCounter) > 0;
  }
}

Ledger::Sighting Ledger::Observe(WorkKey key, uint64_t buffers_hash) {
  ++launches_;
  if (families_.size() >= kMostFamilies && !families_.contains(key.family)) return {};
  Family& family = families_[key.family];
  Sighting sighting{.gap = family.together.Launches() ? launches_ - family.together.LastSeen() : 0};

  if (!family.by_arguments.contains(key.arguments)) {
    sighting.is_new = family.fruitless_replays < 2;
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
  if (found == families_.end()) return families_.size() < kMostFamilies ? &kNothingCounted : nullptr;
  const Family& family = found->second;
  const auto variant = family.by_arguments.find(key.arguments);
  const Tally& own = variant == family.by_arguments.end() ? kNothingCounted : variant->second;
  if (own.IsTight()) return &own;
  const bool arguments_are_noise = family.examined_variants > 2 * family.together.KindCount();
  const bool is_one_of_many = own.Launches() <= 1 && family.variants > kMostDeliberateVariants;
  return arguments_are_noise || is_one_of_many ? &family.together : &own;
}

// Such launches are counted when a pass happens to be running, but none is started for them.
bool Ledger::IsNegligible(const Tally& tally) const {
  constexpr double kSmallestShareOfTime = 1e-4;
  constexpr uint64_t kShortProgram = 500;
  const double time_ns = tally.MeanDuration() * static_cast<double>(tally.Launches());
  return launches_ > kShortProgram && time_ns > 0 && time_ns < kSmallestShareOfTime * gpu_ns_ &&
         !tally.IsTight();
}

PassSet Ledger::Missing(WorkKey key) const {
  const Tally* tally = Deciding(key);
  return tally && !IsNegligible(*tally) ? tally->Missing(rotated_) : PassSet();
}

PassSet Ledger::Wanted(WorkKey key) const {
  const Tally* tally = Deciding(key);
  if (!tally || IsNegligible(*tally)) return {};
  const PassSet missing = tally->Missing(rotated_);
  return missing.none() && tally->WantsSurvey() ? surveying_ : missing;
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
  ForTallies(key, [&](Tally& tally) {
    Family& family = families_.at(key.family);
    const bool is_news = tally.Add(finding);
    if (&tally != &family.together) {
      if (is_news && tally.KindCount() == 1) ++family.examined_variants;
    } else if (replayed) {
      family.fruitless_replays = is_news ? 0 : family.fruitless_replays + 1;
    }
  });
}

void Ledger::AddTime(WorkKey key, double duration_ns) {
  ForTallies(key, [&](Tally& tally) { tally.AddTime(duration_ns); });
}

}  // namespace ridge::collector
