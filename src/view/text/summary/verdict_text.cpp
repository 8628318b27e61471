#include "view/text/summary/verdict_text.hpp"

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "select/kernel_labels.hpp"
#include "store/workload/notes.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/comparison_tables.hpp"

namespace ridge {
namespace {

std::string PlainMoveText(const Move& move) {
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

std::string MoveText(const Move& move) {
  const std::string text = PlainMoveText(move);
  if (std::isdigit(text.front()) != 0) return MarkedText(text, move.estimate);
  return text + ShareSuffix(move.estimate ? move.estimate->time_coverage : 1);
}

std::string Enumeration(std::vector<std::string> items) {
  if (items.size() < 2) return Join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return Format("{} and {}", Join(items, ", "), last);
}

// `basis` is " per launch" or empty.
std::string JudgementText(const Speedup& speedup, std::string_view basis, std::string_view other) {
  const auto naming = [&](std::string_view link) {
    return other.empty() ? "" : Format(" {} {}", link, other);
  };
  if (speedup.verdict == Verdict::kSame) return Format("is the same{}{}", naming("as"), basis);
  if (speedup.verdict == Verdict::kUndecided) {
    return std::isnan(speedup.value) ? "has no times to compare" + naming("with")
                                     : "needs more launches to be judged" + naming("against");
  }
  const bool is_faster = speedup.verdict == Verdict::kFaster;
  return Format("is {}{}{}, between {:.2f}x and {:.2f}x", VerdictText(speedup), naming("than"),
                basis, is_faster ? speedup.low : 1 / speedup.high,
                is_faster ? speedup.high : 1 / speedup.low);
}

// The medians, unless they would belie the verdict. If the means do too, the mix of classes
// changed.
std::string TimesText(const Timing& before, const Timing& after, const Speedup& speedup) {
  constexpr double kVisible = 0.1;
  const auto miss = [&](double ratio) { return std::abs(std::log(ratio / speedup.value)); };
  const double of_medians = miss(before.median_ns / after.median_ns);
  const double of_means = miss(before.mean_ns / after.mean_ns);
  const bool by_means =
      of_medians > of_means + kVisible || (std::isnan(of_medians) && !std::isnan(of_means));
  const double Timing::*time = by_means ? &Timing::mean_ns : &Timing::median_ns;
  return Format("{} to {}{}{}", DurationText(before.*time), DurationText(after.*time),
                by_means ? " on average" : "",
                std::min(of_medians, of_means) > kVisible ? " in another mix of sizes" : "");
}

// The baseline kernel's, which is empty if it has the same name, and the current one's.
std::vector<std::string> LabelsOf(const Analysis& baseline, const Analysis& current,
                                  const KernelPair& pair) {
  const KernelAnalysis& before = baseline.kernels[pair.baseline];
  const KernelAnalysis& after = current.kernels[pair.current];
  if (before.name == after.name) return {"", after.label};
  if (before.label != after.label) return {before.label, after.label};
  return KernelLabels({before.name, after.name}, kKernelLabelWidth);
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

}  // namespace

std::string PairText(const Analysis& baseline, const Analysis& current, const KernelPair& pair,
                     std::string_view other_label) {
  const Timing& before = baseline.kernels[pair.baseline].timing;
  const Timing& after = current.kernels[pair.current].timing;
  const std::string launches = before.count == after.count
                                   ? Count(before.count, "launch") + " each"
                                   : Format("{} and {} launches", before.count, after.count);
  std::vector<std::string> moves;
  std::ranges::transform(pair.moves, std::back_inserter(moves), MoveText);
  return Format(
      "{} ({}, {}){}{}.",
      JudgementText(pair.speedup, before.count == after.count ? "" : " per launch", other_label),
      TimesText(before, after, pair.speedup), launches, moves.empty() ? "" : ", with ",
      Enumeration(moves));
}

PairSentence SentenceOn(const Analysis& baseline, const Analysis& current, const KernelPair& pair) {
  const std::vector<std::string> labels = LabelsOf(baseline, current, pair);
  return {labels[1], PairText(baseline, current, pair, labels[0])};
}

std::string PairLabel(const Analysis& baseline, const Analysis& current, const KernelPair& pair) {
  const std::vector<std::string> labels = LabelsOf(baseline, current, pair);
  return labels[0].empty() ? labels[1] : Join(labels, " -> ");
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
    text += Format("### {}\n\n", MarkdownText(OverallText(baseline, current, comparison)));
    for (const std::string& line : AccountLines(baseline, current, comparison))
      text += Format("- {}\n", MarkdownText(line));
    text += Format("\n{}, against {}.\n\n{}\n", MarkdownText(HeadlineText(current)),
                   MarkdownText(baseline.name),
                   MarkdownTable(PairTable(baseline, current, comparison, 2 * kKernelLabelWidth)));
    for (const KernelPair* pair : NotablePairs(baseline, current, comparison)) {
      const PairSentence sentence = SentenceOn(baseline, current, *pair);
      text += Format("- **{}** {}\n", MarkdownText(sentence.label), MarkdownText(sentence.text));
    }
    std::vector<std::string> remarks{UnpairedText(baseline, comparison.only_in_baseline),
                                     UnpairedText(current, comparison.only_in_current)};
    for (const Note& note : comparison.notes) remarks.push_back(note.message);
    for (const Analysis* side : {&baseline, &current}) {
      remarks.push_back(OriginText(*side));
      for (const Note& note : side->notes) {
        if (IsAboutLoss(note)) remarks.push_back(Format("{}: {}", side->name, note.message));
      }
    }
    for (const std::string& remark : remarks) {
      if (!remark.empty()) text += Format("- {}\n", MarkdownText(remark));
    }
  }
  return text;
}

}  // namespace ridge
