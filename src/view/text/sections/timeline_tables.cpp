#include "view/text/sections/timeline_tables.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "select/kernel_name.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

using timeline::Summary;
using timeline::Use;

std::string Bar(double fraction) {
  constexpr double kWidth = 25;
  return std::string(static_cast<size_t>(std::ceil(kWidth * std::clamp(fraction, 0.0, 1.0))), '#');
}

class Tabulator {
 public:
  Tabulator(const Summary& summary, std::optional<TimeUnit> unit)
      : summary_(summary), unit_(std::move(unit)) {}

  [[nodiscard]] Table Uses() const {
    Table table{"T.1",
                "GPU Time",
                {summary_.gpus.size() == 1 ? "GPU time" : "GPU time, of all GPUs and processes",
                 Heading("Time"), "Share", "Main phase", ""}};
    const auto total_ns = summary_.gpu_uses.Total();
    const double main_total_ns = summary_.main_phase_uses.Total();
    for (size_t i = 0; i < timeline::kUseCount; ++i) {
      const auto time_ns = summary_.gpu_uses.ns[i];
      const double main_ns = summary_.main_phase_uses.ns[i];
      const bool is_slight = time_ns < total_ns / 1000 && main_ns <= main_total_ns / 1000;
      if (time_ns == 0 || (!unit_ && is_slight)) continue;
      table.rows.push_back({TextCell(UseText(static_cast<Use>(i))), Time(time_ns),
                            Share(time_ns, total_ns),
                            main_ns > 0 ? Share(main_ns, main_total_ns) : Cell(),
                            TextCell(Bar(main_ns / std::max(main_total_ns, 1.0)))});
    }
    return table;
  }

  [[nodiscard]] Table Gpus() const {
    Table table{"T.2", "GPUs", {"Process", "GPU", Heading("Time"), "Kernels", "Copies", "Idle"}};
    for (const auto& [process, gpu, uses, main_phase] : summary_.gpus) {
      const auto total_ns = uses.Total();
      const auto kernels_ns = uses[Use::kKernels];
      const auto copies_ns = uses[Use::kCopies];
      table.rows.push_back({ProcessCell(process), IntegerCell(gpu), Time(total_ns),
                            Share(kernels_ns, total_ns), Share(copies_ns, total_ns),
                            Share(total_ns - kernels_ns - copies_ns, total_ns)});
    }
    return table;
  }

  [[nodiscard]] Table Gaps() const {
    Table table{"T.3",
                "Longest Idle Gaps",
                {Heading("Gap"), Heading("At"), "Rank", "GPU", "Cause", "The CPU was in"}};
    const bool has_stacks =
        std::ranges::any_of(summary_.gaps, [](auto& gap) { return !gap.stack.empty(); });
    if (has_stacks) table.headings.emplace_back("Ended by");
    for (const timeline::Gap& gap : summary_.gaps) {
      const std::string innermost = gap.stack.empty() ? "" : gap.stack.back();
      table.rows.push_back({Time(gap.duration_ns), Time(gap.begin_ns), IntegerCell(gap.rank),
                            IntegerCell(gap.gpu), TextCell(UseText(gap.cause)),
                            Label(gap.during.empty() ? innermost : gap.during)});
      if (has_stacks) table.rows.back().push_back(Label(gap.line));
    }
    return table;
  }

  [[nodiscard]] Table Copies() const {
    Table table{
        "T.4", "Copies and Fills", {"Kind", "Count", Heading("Time"), "Bytes", "GB/s", "Pageable"}};
    for (const timeline::CopyTotal& copies : summary_.copies) {
      table.rows.push_back(
          {Label(copies.name), IntegerCell(copies.count), AtLeast(copies.total_ns, copies),
           IntegerCell(std::llround(copies.bytes)),
           NumberCell(copies.total_ns > 0 ? copies.bytes / copies.total_ns : kUnknown),
           Share(copies.pageable_ns, copies.total_ns)});
    }
    return WithUnfinished(std::move(table), summary_.copies);
  }

  [[nodiscard]] Table Calls() const {
    Table table{"T.5", "API Calls", {"Call", "Count", Heading("Time"), Heading("Longest")}};
    for (const timeline::Total& calls : summary_.calls) {
      table.rows.push_back({Label(calls.name), IntegerCell(calls.count),
                            AtLeast(calls.total_ns, calls), AtLeast(calls.max_ns, calls)});
    }
    return WithUnfinished(std::move(table), summary_.calls);
  }

  [[nodiscard]] Table Ranges() const {
    Table table{
        "T.6",
        "Ranges",
        {"Range", "Count", Heading("Time"), Heading("Median"), Heading("95%"), Heading("Longest")}};
    if (!summary_.gpus.empty()) table.headings.push_back(Heading("GPU work"));
    for (const timeline::RangeTotal& range : summary_.ranges) {
      table.rows.push_back({Label(range.name), IntegerCell(range.count),
                            AtLeast(range.total_ns, range), Time(range.median_ns),
                            Time(range.p95_ns), Time(range.max_ns)});
      if (!summary_.gpus.empty())
        table.rows.back().push_back(range.gpu_ns > 0 ? Time(range.gpu_ns) : Cell());
    }
    return WithUnfinished(std::move(table), summary_.ranges);
  }

  [[nodiscard]] Table Steps() const {
    if (!summary_.steps) return {};
    const timeline::Steps& steps = *summary_.steps;
    const std::vector<timeline::DurationBin>& bins = steps.histogram;
    Table table{"T.7",
                steps.are_inferred ? "Steps, Inferred" : "Steps: " + steps.range.name,
                {Heading("From"), Heading("To"), "Steps", ""}};
    const auto most =
        static_cast<double>(std::ranges::max(bins, {}, &timeline::DurationBin::count).count);
    for (const timeline::DurationBin& bin : bins) {
      if (bin.count == 0 && !unit_) continue;
      table.rows.push_back({Time(bin.from_ns), Time(bin.to_ns), IntegerCell(bin.count),
                            TextCell(Bar(static_cast<double>(bin.count) / most))});
    }
    return table;
  }

  [[nodiscard]] Table Course() const {
    constexpr size_t kMostRows = 16;
    if (!summary_.steps) return {};
    const std::vector<timeline::StepStretch>& course = summary_.steps->course;
    const size_t stride = (course.size() + kMostRows - 1) / kMostRows;
    std::vector<timeline::StepStretch> rows;
    for (size_t i = 0; i < course.size(); ++i)
      i % stride == 0 ? rows.push_back(course[i]) : rows.back().Absorb(course[i]);
    // Warm-up would flatten the rest.
    const double full_ns = 2 * summary_.steps->range.median_ns;
    Table table{"T.12",
                "Step Time over the Run",
                {"From step", "Steps", Heading("At"), Heading("Mean"), ""}};
    for (const timeline::StepStretch& row : rows) {
      table.rows.push_back(
          {IntegerCell(row.first), IntegerCell(row.count), Time(row.begin_ns), Time(row.MeanNs()),
           TextCell(Bar(row.timed > 0 ? row.MeanNs() / std::max(full_ns, 1.0) : 0))});
    }
    return table;
  }

  [[nodiscard]] Table Functions() const {
    Table table{"T.8",
                "CPU Functions",
                {"Function", Heading("Own time"), "Own", "With callees", "Called from"}};
    for (const timeline::FunctionTime& function : summary_.functions) {
      table.rows.push_back({Label(function.name), Time(function.self_ns),
                            Share(function.self_ns, summary_.sampled_ns),
                            Share(function.total_ns, summary_.sampled_ns),
                            Callers(function.stack, function.name)});
    }
    return table;
  }

  [[nodiscard]] Table Waits() const {
    Table table{"T.9",
                "Waits",
                {"Waiting in", "For", "Count", Heading("Time"), Heading("Longest"), "Called from"}};
    for (const timeline::WaitTotal& wait : summary_.waits) {
      table.rows.push_back({Label(wait.name), TextCell(wait.is_mutex ? "mutex" : "condition"),
                            IntegerCell(wait.count), AtLeast(wait.total_ns, wait),
                            AtLeast(wait.max_ns, wait), Callers(wait.stack, wait.name)});
    }
    return WithUnfinished(std::move(table), summary_.waits);
  }

  [[nodiscard]] Table Threads() const {
    Table table{"T.10",
                "Threads",
                {"Process", "Thread", Heading("Sampled"), Heading("Blocked"), Heading("Preempted"),
                 "Switches", Heading("Mutexes")}};
    const bool has_locks = !summary_.waits.empty();
    for (const timeline::ThreadTime& thread : summary_.threads) {
      Row row{ProcessCell(thread.process),
              Label(thread.label),
              Time(thread.sampled_ns),
              Time(thread.blocked_ns),
              Time(thread.preempted_ns),
              IntegerCell(thread.switches),
              has_locks ? Time(thread.mutex_ns) : Cell()};
      if (summary_.sampled_ns == 0) std::fill(row.begin() + 2, row.end() - 1, Cell());
      table.rows.push_back(std::move(row));
    }
    return table;
  }

  [[nodiscard]] Table Counters() const {
    Table table{"T.11", "Memory and Sensors", {"Process", "Track", "Lowest", "Highest", "Unit"}};
    for (const timeline::CounterRange& counter : summary_.counters) {
      table.rows.push_back({ProcessCell(counter.process), Label(counter.label),
                            NumberCell(counter.min), NumberCell(counter.max),
                            TextCell(counter.unit)});
    }
    return table;
  }

 private:
  static constexpr size_t kBriefNameWidth = 30;

  [[nodiscard]] std::string Heading(std::string_view text) const {
    return unit_ ? Format("{} ({})", text, unit_->name) : std::string(text);
  }

  [[nodiscard]] Cell Time(auto time) const {
    const auto time_ns = static_cast<double>(time);
    if (std::isnan(time_ns)) return {};
    return unit_ ? NumberCell(time_ns / unit_->nanoseconds) : QuantityCell(DurationText(time_ns));
  }

  // What is unfinished counts only as far as it was recorded.
  [[nodiscard]] Cell AtLeast(double time_ns, const timeline::Total& total) const {
    Cell cell = Time(time_ns);
    cell.is_lower_bound = total.unfinished > 0;
    return cell;
  }

  // `totals` has one for each row.
  static Table WithUnfinished(Table table, const auto& totals) {
    if (std::ranges::none_of(totals, &timeline::Total::unfinished)) return table;
    table.headings.emplace_back("Unfinished");
    for (size_t i = 0; i < totals.size(); ++i) {
      table.rows[i].push_back(totals[i].unfinished > 0 ? IntegerCell(totals[i].unfinished)
                                                       : Cell());
    }
    return table;
  }

  static Cell Share(double part, double whole) {
    return whole > 0 ? QuantityCell(Format("{:.1f}%", 100 * part / whole)) : Cell();
  }

  [[nodiscard]] Cell Label(std::string_view name) const {
    return TextCell(ElideEnd(name, unit_ ? 4 * kBriefNameWidth : kBriefNameWidth));
  }

  // The nearest first.
  [[nodiscard]] Cell Callers(const std::vector<std::string>& stack, const std::string& name) const {
    std::vector<std::string> callers;
    constexpr size_t kMostShown = 4;
    // A Python function's frame has its line too.
    const auto own = std::find_if(stack.rbegin(), stack.rend(), [&](const std::string& frame) {
      return frame == name || frame.substr(0, frame.rfind(':')) + ')' == name;
    });
    for (auto caller = own; caller != stack.rend() && callers.size() < kMostShown; ++caller) {
      if (caller == own) continue;
      const bool is_whole = caller->starts_with('[') || caller->find(" (") != std::string::npos;
      callers.push_back(is_whole ? *caller : ShortKernelName(*caller));
    }
    return TextCell(ElideEnd(Join(callers, " < "), unit_ ? 4 * kBriefNameWidth : 24));
  }

  static Cell ProcessCell(const timeline::Process& process) {
    return TextCell(Trim(Format("{} {} (rank {})", process.name, process.pid, process.rank)));
  }

  const Summary& summary_;
  std::optional<TimeUnit> unit_;
};

}  // namespace

SummaryTables TabulateTimeline(const Summary& summary, std::optional<TimeUnit> unit) {
  const Tabulator make(summary, std::move(unit));
  return {make.Uses(),  make.Gpus(),    make.Gaps(),     make.Copies(),
          make.Calls(), make.Ranges(),  make.Steps(),    make.Functions(),
          make.Waits(), make.Threads(), make.Counters(), make.Course()};
}

std::vector<Table> TimelineTables(const Analysis& analysis, const Presentation& presentation) {
  const SummaryTables all = TabulateTimeline(*analysis.wall_time, presentation.time_unit);
  std::vector<Table> tables{all.uses,  all.gpus,    all.gaps,     all.copies,
                            all.calls, all.ranges,  all.steps,    all.functions,
                            all.waits, all.threads, all.counters, all.course};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

std::string_view UseText(Use use) {
  constexpr std::array<std::string_view, timeline::kUseCount> kTexts{
      "kernels",
      "copies and fills",
      "idle: launch-bound",
      "idle: waiting on a sync",
      "idle: copying pageable memory",
      "idle: in other API calls",
      "idle: in the program's own code",
      "idle: between work already queued",
      "idle, or not recorded",
      "before the first work and after the last"};
  return kTexts[static_cast<size_t>(use)];
}

std::string DisturbanceText(const Summary& summary) {
  if (summary.disturbed_ns == 0) return "";
  if (summary.disturbed_launches == 0) {
    return Format("Ridge held the program up for {}, which these times leave out.",
                  DurationText(static_cast<double>(summary.disturbed_ns)));
  }
  return Format("Counting disturbed {} and {}, which these times leave out.",
                DurationText(static_cast<double>(summary.disturbed_ns)),
                Count(summary.disturbed_launches, "launch"));
}

std::string TimelineHeadline(const Analysis& analysis) {
  const Summary& summary = *analysis.wall_time;
  std::string time = DurationText(static_cast<double>(summary.wall_ns)) + " of wall time";
  if (summary.recorded_ns < summary.wall_ns) {
    time = Format("{} {} in {}", DurationText(static_cast<double>(summary.recorded_ns)),
                  summary.disturbed_ns > 0 ? "undisturbed" : "recorded", time);
  }
  return Format("{}: {}{}, {}, {}{}", Printable(analysis.name), time,
                summary.facts.is_unfinished ? " so far" : "",
                Count(summary.process_count, "process"), Count(summary.event_count, "event"),
                summary.facts.dropped > 0 ? Format(", {} dropped", summary.facts.dropped) : "");
}

}  // namespace ridge
