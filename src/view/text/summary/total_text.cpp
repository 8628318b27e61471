#include <algorithm>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/summary/verdict_text.hpp"

namespace ridge {
namespace {

constexpr size_t kLineWidth = 100;
constexpr size_t kKernelsPerLine = 3;

std::string_view Word(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kWords{"Faster", "Slower", "No measurable change",
                                                   "No verdict"};
  return kWords[size_t(verdict)];
}

std::string_view Words(Reason reason) {
  constexpr std::array<std::string_view, kReasonCount> kWords{"slower",
                                                              "faster",
                                                              "more often",
                                                              "less often",
                                                              "new",
                                                              "gone",
                                                              "in other launches",
                                                              "in first launches",
                                                              "from the number of repetitions",
                                                              "in small changes"};
  return kWords[size_t(reason)];
}

std::string SignedDuration(double ns) { return (ns < 0 ? "-" : "+") + DurationText(std::abs(ns)); }

std::string PercentText(double speedup) {
  const double tenths = std::round(1000 * (1 / speedup - 1));
  return Format("{:+.1f}%", tenths == 0 ? 0 : tenths / 10);
}

// "from 10.0 ms to 30.0 ms, +200.0% (+198.1% to +201.9%)".
std::string ChangeText(const std::string& before, const std::string& after, const WholeTime& time) {
  std::string text = Format("from {} to {}", before, after);
  const Speedup& speedup = time.speedup;
  if (std::isnan(speedup.value)) return text;
  text += time.repetitions == 1 ? Format(", {}", PercentText(speedup.value))
                                : Format(" in {:.3g}x as many repetitions, {} per repetition",
                                         time.repetitions, PercentText(speedup.value));
  if (std::isnan(speedup.low)) return text;
  return Format("{} ({} to {})", text, PercentText(speedup.high), PercentText(speedup.low));
}

std::string GpuText(const Analysis& baseline, const Analysis& current, const WholeTime& total) {
  if (std::isnan(total.baseline_ns + total.current_ns)) {
    return Format("{} has no times",
                  Printable(std::isnan(total.baseline_ns) ? baseline.name : current.name));
  }
  return "GPU time went " +
         ChangeText(MarkedText(DurationText(total.baseline_ns), baseline.timing.estimate),
                    MarkedText(DurationText(total.current_ns), current.timing.estimate), total);
}

std::string WallText(const std::optional<WholeTime>& wall) {
  if (!wall) return "a run has no main phase";
  return "the main phase's wall time went " +
         ChangeText(DurationText(wall->baseline_ns), DurationText(wall->current_ns), *wall);
}

// For each kernel whose like launches are slower, the first such; none if they decide nothing.
std::vector<const LikeLaunches*> Culprits(const Comparison& comparison) {
  std::vector<const LikeLaunches*> culprits;
  const Verdict total = comparison.total.speedup.verdict;
  if (comparison.on != DecidingTime::kGpu || total == Verdict::kSlower || total == Verdict::kFaster)
    return culprits;
  for (const LikeLaunches& like : comparison.like_launches) {
    const bool is_named = !culprits.empty() && culprits.back()->current == like.current;
    if (like.speedup.verdict == Verdict::kSlower && !is_named) culprits.push_back(&like);
  }
  return culprits;
}

// "LEAD: a, b and 4 more", with as many named as fit a line.
template <typename ItemAt>
std::string ListLine(const std::string& lead, size_t count, ItemAt item_at) {
  std::vector<std::string> items;
  std::string line = lead;
  while (items.size() < std::min(count, kKernelsPerLine)) {
    items.push_back(Printable(item_at(items.size())));
    const size_t more = count - items.size();
    std::string longer =
        Format("{}: {}{}", lead, Join(items, ", "), more > 0 ? Format(" and {} more", more) : "");
    if (items.size() > 1 && DisplayWidth(longer) > kLineWidth) break;
    line = std::move(longer);
  }
  return line;
}

std::string DifferenceLine(const Analysis& baseline, const Analysis& current,
                           const Difference& difference) {
  const Reason reason = difference.reason;
  const bool is_of_counts = reason == Reason::kMoreOften || reason == Reason::kLessOften ||
                            reason == Reason::kOtherLaunches;
  const std::string lead = Format("{} {}", SignedDuration(difference.ns), Words(reason));
  return ListLine(lead, difference.kernels.size(), [&](size_t i) {
    const auto& [before, after, ns] = difference.kernels[i];
    const std::string& label = (after ? current.kernels[*after] : baseline.kernels[*before]).label;
    std::vector<std::string> details;
    if (difference.kernels.size() > 1) details.push_back(SignedDuration(ns));
    if (is_of_counts) {
      const size_t from = baseline.kernels[*before].timing.count;
      const size_t to = current.kernels[*after].timing.count;
      const bool is_mix = reason == Reason::kOtherLaunches ? from == to
                          : ns > 0                         ? to <= from
                                                           : to >= from;
      details.push_back(is_mix ? "another mix of shapes"
                               : Format("{} to {}", from, Count(to, "launch")));
    }
    return details.empty() ? label : Format("{} ({})", label, Join(details, ", "));
  });
}

}  // namespace

std::string OverallText(const Analysis& baseline, const Analysis& current,
                        const Comparison& comparison) {
  const size_t culprits = Culprits(comparison).size();
  return Format("{}: {}{}.", Word(OverallVerdict(comparison)),
                comparison.on == DecidingTime::kWall ? WallText(comparison.wall)
                                                     : GpuText(baseline, current, comparison.total),
                culprits == 0 ? ""
                              : Format(", and {} lost over {}%", Count(culprits, "kernel"),
                                       comparison.threshold_percent));
}

std::vector<std::string> AccountLines(const Analysis& baseline, const Analysis& current,
                                      const Comparison& comparison) {
  const WholeTime& total = comparison.total;
  const auto aside = [](std::string text, const WholeTime& time) {
    text[0] = static_cast<char>(std::toupper(text[0]));
    return Format("{}: {}.", text, ToLower(Word(time.speedup.verdict)));
  };
  std::vector<std::string> lines;
  if (comparison.on == DecidingTime::kWall)
    lines.push_back(aside(GpuText(baseline, current, total), total));

  const double smallest_ns = std::min(total.baseline_ns, total.current_ns) / 1000;
  size_t shown = 0;
  for (const Difference& difference : comparison.account) {
    if (std::abs(difference.ns) < smallest_ns) continue;
    if (shown++ > 0 || difference.reason != Reason::kRest)
      lines.push_back(DifferenceLine(baseline, current, difference));
  }

  if (const std::vector<const LikeLaunches*> culprits = Culprits(comparison); !culprits.empty()) {
    lines.push_back(ListLine("With the same name and shape", culprits.size(), [&](size_t i) {
      const LikeLaunches& like = *culprits[i];
      return Format(
          "{} is {}{}", current.kernels[like.current].label, VerdictText(like.speedup),
          like.shape ? Format(" on a grid of {:.0f} work-items", like.shape->front()) : "");
    }));
  }
  if (comparison.on == DecidingTime::kGpu && comparison.wall)
    lines.push_back(aside(WallText(comparison.wall), *comparison.wall));
  if (comparison.baseline_count > 1) {
    lines.push_back(
        Format("The intervals take in the noise between {} baselines; {} is the middle one.",
               comparison.baseline_count, Printable(baseline.name)));
  }
  return lines;
}

}  // namespace ridge
