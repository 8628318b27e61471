#include "counting/tally.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ridge::collector {

// Work with less than this share of a tally's launches and time is not waited for.
constexpr double kSmallestShare = 0.04;

void Tally::Observe(uint64_t now) {
  if (launches_++ == 0) first_seen_ = now;
  last_seen_ = now;
}

void Tally::Attempt(const PassSet& passes, uint8_t readings) {
  ++surveyed_;
  if ((passes & ~done_).any()) launches_at_last_new_pass_ = launches_;
  for (size_t pass = 0; pass < passes.size(); ++pass) {
    if (!passes[pass]) continue;
    tries_.resize(std::max(tries_.size(), pass + 1));
    if (++tries_[pass] >= readings) done_.set(pass);
  }
}

void Tally::Withdraw(const PassSet& passes) {
  done_ &= ~passes;
  for (size_t pass = 0; pass < tries_.size(); ++pass) tries_[pass] -= passes[pass] && tries_[pass];
}

void Tally::AddTime(double duration_ns, bool is_explained) {
  ++timed_;
  timed_ns_ += duration_ns;
  if (is_explained) return;
  unexplained_ns_ += duration_ns;
  if (++unexplained_ < unexplained_limit_ || unexplained_ns_ < kSmallestShare * timed_ns_) return;
  // Sharing the GPU with other streams also looks like this, so each survey needs more cause.
  unexplained_limit_ *= 8;
  unexplained_ = surveyed_ = 0;
  unexplained_ns_ = 0;
  for (uint32_t& tries : tries_) tries = std::min(tries, 1U);
}

size_t Tally::LeastTried(const PassSet& passes) const {
  return std::ranges::min(std::views::iota(size_t{0}, passes.size()), {}, [&](size_t pass) {
    return std::pair(!passes[pass], pass < tries_.size() ? tries_[pass] : 0);
  });
}

PassSet Tally::WorthRetrying(const LaunchClass& group, double share_of_launches,
                             double share_of_time) const {
  const bool recurs = group.anchors.size() > 1 || (IsTight() && share_of_time > 4 * kSmallestShare);
  if (!recurs || std::max(share_of_launches, share_of_time) < kSmallestShare) return {};
  constexpr double kMostTries = 48;
  // Between launches that are far apart the whole program is slowed, so few tries are made.
  constexpr double kMostDistantTries = 6;
  const double limit =
      std::min(2 + 3 / share_of_launches, IsTight() ? kMostTries : kMostDistantTries);
  PassSet passes;
  for (size_t pass = 0; pass < tries_.size(); ++pass) passes[pass] = tries_[pass] + 1 <= limit;
  return passes & ~group.passes;
}

bool Tally::WantsSurvey() const {
  // A program that ends soon should still have had launches that nothing disturbed.
  constexpr uint64_t kUndisturbedLaunches = 2;
  const uint32_t survey_size = IsTight() ? 32U : 3U;
  return surveyed_ < survey_size && launches_ > launches_at_last_new_pass_ + kUndisturbedLaunches;
}

bool Tally::IsTight() const {
  constexpr uint64_t kLongestGap = 16;
  return launches_ >= 4 && last_seen_ - first_seen_ <= kLongestGap * (launches_ - 1);
}

}  // namespace ridge::collector
