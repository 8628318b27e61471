#pragma once

#include <string>
#include <string_view>

// Names that the timer, the store and the metrics agree on. See docs/timer.md.
namespace ridge {

// Every pass of the timer has these: the first two always, and the third where the chip does.
inline constexpr std::string_view kActivityCounter =
    "sm__cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr std::string_view kClockCounter = "sm__cycles_elapsed.sum";
inline constexpr std::string_view kContextSwitchCounter = "gpu__gr_cycles_active_cmd_ctxsw.sum";

// The timer reads only totals and these percentages of a peak, as both can be shared out.
inline bool IsPercentOfPeak(std::string_view counter) {
  return counter.ends_with(".pct_of_peak_sustained_elapsed");
}

// A launch's share of a counter that was read on the timer has that counter's name after this.
inline constexpr std::string_view kTimerPrefix = "timer:";

inline bool IsTimerColumn(std::string_view name) { return name.starts_with(kTimerPrefix); }
inline std::string TimerColumn(std::string_view counter) {
  return std::string(kTimerPrefix).append(counter);
}

// So has a count that launches took from a similar one, scaled by their shares.
inline constexpr std::string_view kScaledPrefix = "timer:scaled:";

inline bool IsScaledColumn(std::string_view name) { return name.starts_with(kScaledPrefix); }
inline std::string ScaledColumn(std::string_view counter) {
  return std::string(kScaledPrefix).append(counter);
}

// Of any column.
inline std::string_view CounterOf(std::string_view name) {
  if (IsScaledColumn(name)) return name.substr(kScaledPrefix.size());
  return IsTimerColumn(name) ? name.substr(kTimerPrefix.size()) : name;
}

// The first three columns of a pass of such shares say what each row is worth.
// How far its values may be off, as a fraction.
inline constexpr std::string_view kSpreadColumn = "timer:spread";
// 1 if other work ran meanwhile and could not be told apart.
inline constexpr std::string_view kSharedColumn = "timer:shared";
// 1 if no launch of its class was sampled, and the rates are those of a similar class.
inline constexpr std::string_view kLentColumn = "timer:lent";

inline bool IsQualifierColumn(std::string_view name) {
  return name == kSpreadColumn || name == kSharedColumn || name == kLentColumn;
}

}  // namespace ridge
