#include "store/timer/rate_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ridge::timer {
namespace {

using Rates = std::vector<double>;  // By kind.

// Expectation and maximisation. That alone takes hundreds of rounds to part kernels that mostly run
// together, so every second round is followed by a leap (Varadhan and Roland's SQUAREM).
class RateFit {
 public:
  RateFit(const Pieces& cut, std::span<const double> values, std::span<const double> fixed)
      : cut_(cut), values_(values), fixed_(fixed), times_ns_(cut.kinds.size()) {
    for (const auto& [item, length_ns] : cut.pieces) times_ns_[cut.items[item].kind] += length_ns;
  }

  std::vector<double> Run() {
    constexpr int kMostLeaps = 40;
    constexpr double kSettled = 1e-4;  // Of all that was counted, what a round still moves.
    const double all = std::reduce(values_.begin(), values_.end());
    Rates rates = Round(Rates(times_ns_.size(), 1));
    double longest = 4;
    for (int leap = 0; leap < kMostLeaps; ++leap) {
      const Rates once = Round(rates);
      if (Distance(rates, once) <= kSettled * all) break;
      rates = Round(Leap(rates, once, Round(once), longest));
    }
    return std::move(amounts_);
  }

 private:
  // Shares the values out by `rates`, and returns the rates that this gives.
  Rates Round(const Rates& rates) {
    amounts_.assign(cut_.items.size(), 0);
    const auto weight = [&](const Pieces::Piece& piece) {
      return piece.length_ns * (rates[cut_.items[piece.item].kind] + 1e-12);
    };
    for (size_t i = 0; i < values_.size(); ++i) {
      if (values_[i] == 0) continue;
      const std::span<const Pieces::Piece> pieces = cut_.Of(cut_.samples[i]);
      double all = 0;
      for (const Pieces::Piece& piece : pieces) all += weight(piece);
      for (const Pieces::Piece& piece : pieces)
        amounts_[piece.item] += values_[i] * weight(piece) / all;
    }
    Rates next(rates.size());
    for (size_t item = 0; item < amounts_.size(); ++item) {
      const uint32_t kind = cut_.items[item].kind;
      if (amounts_[item] > 0) next[kind] += amounts_[item] / times_ns_[kind];
    }
    for (size_t kind = 0; kind < next.size(); ++kind) {
      if (!std::isnan(fixed_[kind])) next[kind] = fixed_[kind];
    }
    return next;
  }

  [[nodiscard]] double Distance(const Rates& from, const Rates& to) const {
    double sum = 0;
    for (size_t kind = 0; kind < from.size(); ++kind)
      sum += std::abs(to[kind] - from[kind]) * times_ns_[kind];
    return sum;
  }

  // Extends the path through the three. Leaps grow longer only as they reach their limit.
  Rates Leap(const Rates& first, const Rates& second, Rates third, double& longest) const {
    Rates straight(first.size());
    for (size_t kind = 0; kind < first.size(); ++kind)
      straight[kind] = 2 * second[kind] - first[kind];
    const double length =
        std::clamp(Distance(first, second) / (Distance(straight, third) + 1e-12), 1.0, longest);
    if (length == longest) longest *= 4;
    for (size_t kind = 0; kind < first.size(); ++kind) {
      const double rate = first[kind] + 2 * length * (second[kind] - first[kind]) +
                          length * length * (third[kind] - straight[kind]);
      third[kind] = std::max(rate, third[kind] / 8);  // A rate of 0 would stay 0.
    }
    return third;
  }

  const Pieces& cut_;
  std::span<const double> values_;
  std::span<const double> fixed_;
  std::vector<double> times_ns_;  // By kind.
  std::vector<double> amounts_;   // By item, from the last round.
};

}  // namespace

std::vector<double> FitAmounts(const Pieces& cut, std::span<const double> values,
                               std::span<const double> fixed) {
  return RateFit(cut, values, fixed).Run();
}

}  // namespace ridge::timer
