#include "store/timer/context_switches.hpp"

#include <algorithm>
#include <span>

#include "select/timer_columns.hpp"

namespace ridge::timer {

std::vector<Switch> SwitchesOf(const record::Burst& burst) {
  constexpr int64_t kLongestTurnNs = 10'000'000;
  constexpr int64_t kLongestSwitchNs = 300'000;
  std::vector<Switch> switches(burst.lengths_ns.size());
  const auto counter = std::ranges::find(burst.counters, kContextSwitchCounter);
  if (counter == burst.counters.end()) return switches;
  const std::span<const uint64_t> cycles = burst.ValuesOf(counter - burst.counters.begin());
  std::vector<size_t> near;  // Samples with a switch, each soon after the last.
  const auto apart_ns = [&](size_t from, size_t to) {
    return static_cast<int64_t>((to - from) * burst.interval_ns);
  };
  const auto mark = [&] {
    // A brief program has two: one as its work begins, and one as it ends.
    size_t turns = 0;
    for (size_t i = 0, begin = 0; i < near.size(); ++i) {
      if (apart_ns(near[begin], near[i]) <= kLongestSwitchNs) continue;
      ++turns;
      begin = i;
    }
    const bool is_lone = turns < 2;
    for (const size_t i : near) switches[i] = is_lone ? Switch::kLone : Switch::kOneOfMany;
    near.clear();
  };
  for (size_t i = 0; i < cycles.size(); ++i) {
    if (cycles[i] == 0) continue;
    if (!near.empty() && apart_ns(near.back(), i) > kLongestTurnNs) mark();
    near.push_back(i);
  }
  mark();
  return switches;
}

}  // namespace ridge::timer
