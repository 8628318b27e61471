#include "view/text/summary/timeline_text.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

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
  std::vector<std::string> apart;
  if (steps.are_partial) apart.emplace_back("on 16 GPUs");
  if (steps.warm_up_count > 0) apart.push_back(Format("{} of warm-up", steps.warm_up_count));
  if (range.unfinished > 0) apart.push_back(Format("{} unfinished", range.unfinished));
  return Format(
      "Steps: {} {}{}, median {} ({} a second); the slowest took {}, at {}\n", range.count,
      steps.are_inferred ? "inferred" : Format("of '{}'", Printable(ElideEnd(range.name, 20))),
      apart.empty() ? "" : Format(" ({})", Join(apart, ", ")), DurationText(range.median_ns),
      CompactText(1e9 / std::max(range.median_ns, 1.0)), DurationText(range.max_ns),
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

std::string PercentText(double share) {
  return Format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0);
}

// The largest uses of the main phase.
std::string UsesText(const timeline::UseTimes& uses) {
  constexpr size_t kMostShown = 3;
  std::array<size_t, timeline::kUseCount> order;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t use) { return uses.ns[use]; });
  std::vector<std::string> parts;
  for (const size_t use : std::span(order).first(kMostShown)) {
    const double share = uses.ns[use] / uses.Total();
    if (share < 0.01) break;
    parts.push_back(Format("{} {}", PercentText(share), UseText(static_cast<timeline::Use>(use))));
  }
  return Join(parts, "; ");
}

bool TellsLoad(const Summary& summary) {
  return summary.IsRepresentative() && summary.main_phase_uses.Total() > 0;
}

}  // namespace

std::string GpuLoadText(const Analysis& analysis) {
  const Summary& summary = *analysis.wall_time;
  const std::string wall = DurationText(static_cast<double>(summary.wall_ns));
  const std::string name = Printable(analysis.name);
  if (!TellsLoad(summary)) {
    return Format("{}: {} of wall time, {} to tell how busy the GPU is", name, wall,
                  summary.disturbed_launches > 0 ? "too disturbed" : "with too little timed work");
  }
  // Where most of the work was disturbed, its time under the counters stands in.
  const bool is_rough = summary.disturbed_work_ns > summary.gpu_uses[timeline::Use::kKernels];
  const double added_ns = is_rough ? summary.disturbed_work_ns : 0;
  const timeline::UseTimes& phase = summary.main_phase_uses;
  const double busy = (phase.Busy() + added_ns) / (phase.Total() + added_ns);
  const std::string share = (is_rough ? "about " : "") + PercentText(busy);
  if (summary.facts.omits_gpu_work) {
    return Format("{}: the selected work fills {} of the main phase, in {} of wall time", name,
                  share, wall);
  }
  const std::string_view verdict = busy < 0.1   ? "nearly always idle"
                                   : busy < 0.5 ? "mostly idle"
                                   : busy < 0.9 ? "mostly busy"
                                                : "nearly always busy";
  return Format("{}: the GPU is {}, and works for {} of the main phase", name, verdict, share);
}

std::string WallTimeText(const Analysis& analysis) {
  const Summary& summary = *analysis.wall_time;
  std::vector<std::string> sentences;
  if (TellsLoad(summary) && !summary.facts.omits_gpu_work) {
    const std::string times = Format(
        "Its main phase is {} of {} of wall time",
        DurationText(summary.main_phase_uses.Total() / static_cast<double>(summary.gpus.size())),
        DurationText(static_cast<double>(summary.wall_ns)));
    sentences.push_back(analysis.workload->timeline
                            ? Format("{}: {}.", times, UsesText(summary.main_phase_uses))
                            : times +
                                  ". Only kernels were recorded, so copies count as idle time.");
  }
  if (const std::string disturbed = DisturbanceText(summary); !disturbed.empty())
    sentences.push_back(disturbed);
  if (!TellsLoad(summary) && summary.disturbed_launches > 0)
    sentences.emplace_back("ridge trace disturbs nothing.");
  return Join(sentences, " ");
}

std::string TimelineBrief(const Analysis& analysis, const TextStyle& style, size_t lines) {
  const Summary& summary = *analysis.wall_time;
  const SummaryTables tables = TabulateTimeline(summary, std::nullopt);
  const auto compose = [&](size_t most_rows) {
    const auto top = [&](Table table, size_t rows) {
      table.rows.resize(std::min(table.rows.size(), rows));
      return SpacedTable(table, style);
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
    if (rows == 0 || LinesOf(text) <= lines) return text;
  }
}

}  // namespace ridge
