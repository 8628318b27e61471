#include "store/timer/clock_fit.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "record/timer_slot.hpp"
#include "store/timer/context_switches.hpp"

namespace ridge::timer {
namespace {

constexpr int64_t kFarthestShiftNs = 1'000'000;

class Fitter {
 public:
  Fitter(const record::Burst& burst, const WorkList& work, int64_t expected_ns) : burst_(burst) {
    const int64_t margin_ns = std::abs(expected_ns) + 2 * kFarthestShiftNs;
    for (const Work& one : work.Around(burst.begin_ns - margin_ns, burst.EndNs() + margin_ns)) {
      if (one.kind == kHostCopy) continue;
      if (busy_.empty() || busy_.back().end_ns < one.begin_ns) busy_.push_back(one);
      busy_.back().end_ns = std::max(busy_.back().end_ns, one.end_ns);
    }
  }

  [[nodiscard]] ClockFit At(int64_t shift_ns) const {
    ClockFit fit{shift_ns};
    const std::span<const uint64_t> activity = burst_.ValuesOf(0);
    auto first = busy_.begin();
    int64_t end_ns = burst_.begin_ns + shift_ns;
    for (size_t i = 0; i < activity.size(); ++i) {
      const int64_t begin_ns = end_ns;
      end_ns += static_cast<int64_t>(burst_.lengths_ns[i]);
      while (first != busy_.end() && first->end_ns <= begin_ns) ++first;
      int64_t busy_ns = 0;
      for (auto one = first; one != busy_.end() && one->begin_ns < end_ns; ++one)
        busy_ns += std::min(one->end_ns, end_ns) - std::max(one->begin_ns, begin_ns);
      const double active_ns =
          static_cast<double>(activity[i]) * record::kPercentStep / 100 * double(end_ns - begin_ns);
      fit.active_ns += active_ns;
      fit.unexplained_ns += std::max(0.0, active_ns - static_cast<double>(busy_ns));
      fit.gap_ns += static_cast<double>(end_ns - begin_ns - busy_ns);
    }
    return fit;
  }

  // The middle of the best stretch of shifts that is nearest to `centre_ns`.
  [[nodiscard]] ClockFit Search(int64_t centre_ns, int64_t step_ns, int64_t steps) const {
    std::vector<double> costs;
    for (int64_t i = -steps; i <= steps; ++i)
      costs.push_back(At(centre_ns + i * step_ns).unexplained_ns);
    const auto [least, most] = std::ranges::minmax(costs);
    const auto is_good = [limit = least + 0.01 * (most - least) + 100, &costs, steps](int64_t i) {
      return std::abs(i) <= steps && costs[i + steps] <= limit;
    };
    int64_t nearest = 0;
    while (!is_good(nearest)) nearest = nearest > 0 ? -nearest : 1 - nearest;
    int64_t low = nearest;
    int64_t high = nearest;
    while (is_good(low - 1)) --low;
    while (is_good(high + 1)) ++high;
    constexpr int64_t kWidestTellingNs = 4000;
    const bool tells = (high - low) * step_ns <= kWidestTellingNs;
    return At(centre_ns + (tells ? (low + high) * step_ns / 2 : nearest * step_ns));
  }

 private:
  const record::Burst& burst_;
  std::vector<Work> busy_;  // They do not overlap.
};

}  // namespace

ClockFit FitClock(const record::Burst& burst, const WorkList& work, int64_t expected_ns) {
  const Fitter fitter(burst, work, expected_ns);
  const ClockFit expected = fitter.At(expected_ns);
  if (expected.active_ns == 0 || burst.interval_ns >= record::kCoarseIntervalNs) return expected;
  // Another context's activity lies outside the work, whatever the shift.
  if (std::ranges::count(SwitchesOf(burst), Switch::kOneOfMany) > 0) return expected;
  const ClockFit near = fitter.Search(expected_ns, 250, 32);
  if (near.unexplained_ns <= 0.002 * near.active_ns) return near;
  // The clocks drift apart in a long run. A loop looks alike at many shifts, so a far one must be
  // clearly better.
  constexpr int64_t kFarStepNs = 4000;
  const ClockFit far = fitter.Search(
      fitter.Search(expected_ns, kFarStepNs, kFarthestShiftNs / kFarStepNs).shift_ns, 250, 32);
  if (far.unexplained_ns < near.unexplained_ns / 4) return far;
  return near.ShowsUnknownWork() ? expected : near;
}

}  // namespace ridge::timer
