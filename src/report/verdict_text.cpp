#include "report/verdict_text.hpp"

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "report/comparison_tables.hpp"
#include "report/number_text.hpp"
#include "report/wording.hpp"

namespace ridge {
namespace {

std::string MoveText(const Move& move) {
  if (move.baseline == 0 && move.current == 0) return Format("no {} in either", move.noun);
  if (move.current == 0) return Format("no {} left", move.noun);
  if (!move.is_count || move.baseline == 0) {
    return Format("{} {} in place of {}", CompactText(move.current), move.noun,
                  CompactText(move.baseline));
  }
  const double ratio = move.current / move.baseline;
  if (ratio >= 2) return Format("{}x the {}", CompactText(ratio), move.noun);
  if (ratio < 0.005) return Format("almost no {}", move.noun);
  return Format("{:.0f}% {} {}", 100 * std::abs(ratio - 1), ratio > 1 ? "more" : "fewer",
                move.noun);
}

std::string Enumeration(std::vector<std::string> items) {
  if (items.size() < 2) return Join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return Format("{} and {}", Join(items, ", "), last);
}

std::string JudgementText(const Speedup& speedup) {
  if (speedup.verdict == Verdict::kSame) return "is the same";
  if (speedup.verdict == Verdict::kUndecided) {
    return std::isnan(speedup.value) ? "has no times to compare"
                                     : "needs more launches to be judged";
  }
  const bool is_faster = speedup.verdict == Verdict::kFaster;
  return Format("is {}, between {:.2f}x and {:.2f}x", VerdictText(speedup),
                is_faster ? speedup.low : 1 / speedup.high,
                is_faster ? speedup.high : 1 / speedup.low);
}

// Backslashes keep any punctuation in users' text from being markup, a link or a mention.
std::string MarkdownText(std::string_view text) {
  constexpr std::string_view kActive = "\\`*_[]<>|#&~!@$";
  std::string escaped;
  for (const char c : Printable(text)) {
    if (kActive.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string MarkdownTable(const Table& table) {
  const auto line = [&](auto cell_at) {
    std::string text = "|";
    for (size_t i = 1; i < table.headings.size(); ++i) text += Format(" {} |", cell_at(i));
    return text + "\n";
  };
  std::string text = line([&](size_t i) { return MarkdownText(table.headings[i]); }) +
                     line([](size_t /*column*/) { return "---"; });
  for (const Row& row : table.rows) {
    text += line([&](size_t i) {
      const auto* words = i < row.size() ? std::get_if<std::string>(&row[i].value) : nullptr;
      return words ? MarkdownText(*words) : "";
    });
  }
  return text;
}

// What the verdict says nothing about: kernels that matter, but are undecided or have no baseline.
std::string UnjudgedText(const Analysis& baseline, const Analysis& current,
                         const Comparison& comparison) {
  std::vector<size_t> kernels = comparison.only_in_current;
  std::erase_if(kernels, [&](size_t kernel) { return !(current.kernels[kernel].percent >= 1); });
  for (const KernelPair& pair : comparison.pairs) {
    if (pair.speedup.verdict == Verdict::kUndecided && Matters(baseline, current, pair))
      kernels.push_back(pair.current);
  }
  if (kernels.empty()) return "";
  double percent = 0;
  for (const size_t kernel : kernels) percent += std::fmax(current.kernels[kernel].percent, 0);
  return Format(" That leaves out {} with {:.0f}% of the time, which could not be judged.",
                Count(kernels.size(), "kernel"), percent);
}

}  // namespace

std::string OverallText(const Analysis& baseline, const Analysis& current,
                        const Comparison& comparison) {
  const auto count = [&](Verdict verdict) {
    return static_cast<size_t>(std::ranges::count_if(comparison.pairs, [&](const KernelPair& pair) {
      return pair.speedup.verdict == verdict && Matters(baseline, current, pair);
    }));
  };
  const double threshold = comparison.threshold_percent;
  const std::string unjudged = UnjudgedText(baseline, current, comparison);
  switch (OverallVerdict(baseline, current, comparison)) {
    case Verdict::kSlower:
      return Format("Slower: {} lost more than {}%.", Count(count(Verdict::kSlower), "kernel"),
                    threshold);
    case Verdict::kFaster:
      return Format("Faster: {} gained more than {}%, and none lost as much.{}",
                    Count(count(Verdict::kFaster), "kernel"), threshold, unjudged);
    case Verdict::kSame:
      return Format(
          "No measurable change: no kernel with 1% of the time or more moved by over {}%.{}",
          threshold, unjudged);
    case Verdict::kUndecided:
      break;
  }
  return "No verdict: the kernels have too few timed launches, or too uneven ones.";
}

std::string PairText(const Analysis& baseline, const Analysis& current, const KernelPair& pair) {
  const Timing& before = baseline.kernels[pair.baseline].timing;
  const Timing& after = current.kernels[pair.current].timing;
  const std::string launches = before.count == after.count
                                   ? Count(before.count, "launch") + " each"
                                   : Format("{} and {} launches", before.count, after.count);
  std::vector<std::string> moves;
  std::ranges::transform(pair.moves, std::back_inserter(moves), MoveText);
  return Format("{} ({} to {}, {}){}{}.", JudgementText(pair.speedup),
                DurationText(before.median_ns), DurationText(after.median_ns), launches,
                moves.empty() ? "" : ", with ", Enumeration(moves));
}

std::vector<const KernelPair*> NotablePairs(const Analysis& baseline, const Analysis& current,
                                            const Comparison& comparison) {
  std::vector<const KernelPair*> pairs;
  for (const KernelPair& pair : comparison.pairs) {
    const bool is_detailed = baseline.kernels[pair.baseline].is_detailed;
    if (is_detailed && Matters(baseline, current, pair)) pairs.push_back(&pair);
  }
  std::ranges::stable_sort(pairs, {}, [](const KernelPair* pair) {
    return std::pair(pair->speedup.verdict != Verdict::kSlower,
                     pair->speedup.verdict != Verdict::kFaster);
  });
  return pairs;
}

std::string VerdictMarkdown(const Report& report) {
  const Analysis& baseline = report.workloads.front();
  std::string text;
  for (size_t i = 0; i < report.comparisons.size(); ++i) {
    const Analysis& current = report.workloads[i + 1];
    const Comparison& comparison = report.comparisons[i];
    text += Format("### {}\n\n{}, against {}.\n\n{}\n", OverallText(baseline, current, comparison),
                   MarkdownText(HeadlineText(current)), MarkdownText(baseline.name),
                   MarkdownTable(PairTable(baseline, current, comparison, 2 * kKernelLabelWidth)));
    for (const KernelPair* pair : NotablePairs(baseline, current, comparison)) {
      text += Format("- **{}** {}\n", MarkdownText(baseline.kernels[pair->baseline].label),
                     MarkdownText(PairText(baseline, current, *pair)));
    }
    std::vector<std::string> remarks{UnpairedText(baseline, comparison.only_in_baseline),
                                     UnpairedText(current, comparison.only_in_current)};
    for (const Note& note : comparison.notes) remarks.push_back(note.message);
    for (const std::string& remark : remarks) {
      if (!remark.empty()) text += Format("- {}\n", MarkdownText(remark));
    }
  }
  return text;
}

}  // namespace ridge
