#include "core/tally.hpp"

#include <algorithm>
#include <cmath>

#include "select/likeness.hpp"

namespace ridge::collector {
namespace {

constexpr size_t kMostKinds = 24;
constexpr uint32_t kMostTries = 48;
// Between launches that are far apart the whole program is slowed, so few tries are made.
constexpr uint32_t kMostDistantTries = 6;
// A kind with less than this share of both launches and time is not waited for.
constexpr double kSmallestShare = 0.04;

}  // namespace

void Tally::Observe(uint64_t now) {
  if (launches_++ == 0) first_seen_ = now;
  last_seen_ = now;
}

void Tally::Attempt(const PassSet& passes) {
  ++surveyed_;
  if ((passes & ~attempted_).any()) launches_at_last_new_pass_ = launches_;
  attempted_ |= passes;
  for (size_t pass = 0; pass < passes.size(); ++pass) {
    if (!passes[pass]) continue;
    tries_.resize(std::max(tries_.size(), pass + 1));
    if (tries_[pass] < kMostTries) ++tries_[pass];
  }
}

bool Tally::Resembles(const Finding& finding, const Kind& kind) {
  return kSameInstructions.Allows(finding.instructions, kind.first.instructions) &&
         kSimilarDuration.Allows(finding.duration_ns, kind.first.duration_ns);
}

bool Tally::Add(const Finding& finding) {
  const auto resembles = [&](const Kind& kind) { return Resembles(finding, kind); };
  const auto match = std::ranges::find_if(kinds_, resembles);
  if (std::isnan(finding.instructions) || std::isnan(finding.duration_ns)) {
    if (std::ranges::count_if(kinds_, resembles) == 1) match->first.passes |= finding.passes;
    return false;
  }
  ++findings_;
  found_ns_ += finding.duration_ns;
  if (match != kinds_.end()) {
    match->first.passes |= finding.passes;
    ++match->findings;
    return false;
  }
  if (kinds_.size() < kMostKinds) kinds_.push_back({finding, 1});
  return true;
}

PassSet Tally::PassesOfTwin(const Finding& finding) const {
  const auto twin = std::ranges::find_if(kinds_, [&](const Kind& kind) {
    return Resembles(finding, kind) &&
           kSameDuration.Allows(finding.duration_ns, kind.first.duration_ns);
  });
  return twin == kinds_.end() ? PassSet() : twin->first.passes;
}

void Tally::AddTime(double duration_ns) {
  if (kinds_.empty()) return;
  timed_ns_ += duration_ns;
  if (std::ranges::any_of(kinds_, [&](const Kind& kind) {
        return kSimilarDuration.Allows(duration_ns, kind.first.duration_ns);
      })) {
    return;
  }
  unexplained_ns_ += duration_ns;
  if (++unexplained_ < unexplained_limit_ || unexplained_ns_ < kSmallestShare * timed_ns_) return;
  // Sharing the GPU with other streams also looks like this, so each survey needs more cause.
  unexplained_limit_ *= 32;
  unexplained_ = surveyed_ = 0;
  unexplained_ns_ = timed_ns_ = 0;
  for (uint8_t& tries : tries_) tries = std::min<uint8_t>(tries, 1);
}

uint32_t Tally::TriesFor(const Kind& kind) const {
  const double share_of_launches = 1.0 * kind.findings / findings_;
  const double share_of_time = kind.findings * kind.first.duration_ns / found_ns_;
  const bool recurs = kind.findings > 1 || (IsTight() && share_of_time > 4 * kSmallestShare);
  if (!recurs || std::max(share_of_launches, share_of_time) < kSmallestShare) return 0;
  return std::min(static_cast<uint32_t>(2 + 2 / share_of_launches),
                  IsTight() ? kMostTries : kMostDistantTries);
}

PassSet Tally::Missing(const PassSet& all, double least_time_ns) const {
  PassSet missing = all & ~attempted_;
  if (kinds_.size() < 2) return missing;
  for (const Kind& kind : kinds_) {
    const PassSet lacking = all & attempted_ & ~kind.first.passes;
    const double time_ns =
        kind.first.duration_ns * kind.findings / findings_ * static_cast<double>(launches_);
    if (lacking.none() || time_ns < least_time_ns) continue;
    const uint32_t limit = TriesFor(kind);
    for (size_t pass = 0; pass < tries_.size(); ++pass) {
      if (lacking[pass] && tries_[pass] < limit) missing.set(pass);
    }
  }
  return missing;
}

uint32_t Tally::SurveySize() const { return IsTight() ? 32 : 3; }

bool Tally::WantsSurvey() const {
  // A program that ends soon should still have had launches that nothing disturbed.
  constexpr uint64_t kUndisturbedLaunches = 2;
  return surveyed_ < SurveySize() && launches_ > launches_at_last_new_pass_ + kUndisturbedLaunches;
}

bool Tally::IsTight() const {
  constexpr uint64_t kLongestGap = 16;
  return launches_ >= 4 && last_seen_ - first_seen_ <= kLongestGap * (launches_ - 1);
}

}  // namespace ridge::collector
