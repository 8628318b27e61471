#include "view/text/summary/timeline_text.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/sections/timeline_tables.hpp"
#include "view/text/summary/summary_text.hpp"

namespace ridge {
namespace {

using timeline::Summary;

std::string QuantityText(double value, const std::string& unit) {
  if (unit != "bytes") return CompactText(value) + (unit.empty() ? "" : " " + unit);
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  size_t step = 0;
  for (; value >= 1024 && step + 1 < kUnits.size(); ++step) value /= 1024;
  return Format("{:.{}f} {}", value, step > 0 && value < 100 ? 1 : 0, kUnits[step]);
}

std::string StepsText(const timeline::Steps& steps) {
  const timeline::RangeTotal& range = steps.range;
  return Format("Steps: {} of '{}'{}, median {} ({} a second); the slowest took {}, at {}\n",
                range.count, Printable(ElideEnd(range.name, 20)),
                range.unfinished > 0 ? Format(" ({} unfinished)", range.unfinished) : "",
                DurationText(range.median_ns), CompactText(1e9 / std::max(range.median_ns, 1.0)),
                DurationText(range.max_ns),
                DurationText(static_cast<double>(range.slowest_begin_ns)));
}

// The highest that any process reached.
std::string PeaksText(const Summary& summary) {
  constexpr size_t kMostShown = 3;
  std::vector<std::string> labels, peaks;
  for (const timeline::CounterRange& counter : summary.counters) {
    if (peaks.size() == kMostShown || std::ranges::count(labels, counter.label) > 0) continue;
    labels.push_back(counter.label);
    peaks.push_back(Format("{} {}", counter.label, QuantityText(counter.max, counter.unit)));
  }
  return peaks.empty()
             ? ""
             : ElideEnd(Printable("Highest seen: " + Join(peaks, ", ")), kScreenColumns) + "\n";
}

}  // namespace

std::string TimelineBrief(const Analysis& analysis, const TextStyle& style, size_t lines) {
  const Summary& summary = *analysis.wall_time;
  const SummaryTables tables = TabulateTimeline(summary, std::nullopt);
  const auto compose = [&](size_t most_rows) {
    const auto top = [&](Table table, size_t rows) {
      table.rows.resize(std::min(table.rows.size(), rows));
      return table.rows.empty() ? "" : "\n" + TableText(table, style);
    };
    std::string text = Bold(TimelineHeadline(analysis), style) + "\n" + PeaksText(summary) +
                       top(tables.uses, timeline::kUseCount) + top(tables.ranges, most_rows);
    if (summary.steps) text += "\n" + StepsText(*summary.steps);
    constexpr size_t kRowsOfAmpleRoom = 5;
    if (most_rows >= kRowsOfAmpleRoom) text += top(tables.steps, SIZE_MAX);
    return text + top(tables.functions, most_rows) + top(tables.waits, most_rows);
  };
  for (size_t rows = 8;; --rows) {
    std::string text = compose(rows);
    if (rows == 0 || static_cast<size_t>(std::ranges::count(text, '\n')) <= lines) return text;
  }
}

}  // namespace ridge
