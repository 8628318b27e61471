#pragma once

#include <string>
#include <vector>

#include "tables/report.hpp"

// A comparison in sentences: of the whole runs, and then of kernels.
namespace ridge {

// "Slower: GPU time went from 10.0 ms to 30.0 ms, +200.0% (+198.1% to +201.9%)."
std::string OverallText(const Analysis& baseline, const Analysis& current,
                        const Comparison& comparison);

// What follows it: "+20.0 ms new: scale" and the other parts of the difference that are worth a
// line; the like launches that fail the run; the time that does not decide; and the baselines.
std::vector<std::string> AccountLines(const Analysis& baseline, const Analysis& current,
                                      const Comparison& comparison);

// What became of a pair's time, and the metrics that moved, to follow the current kernel's name.
// `other_label` is the baseline kernel's, where it is to be said.
std::string PairText(const Analysis& baseline, const Analysis& current, const KernelPair& pair,
                     std::string_view other_label = {});

// "tiled" and "is 2.00x faster than naive, between ...".
struct PairSentence {
  std::string label;
  std::string text;

  [[nodiscard]] std::string Whole() const { return label + " " + text; }
};
PairSentence SentenceOn(const Analysis& baseline, const Analysis& current, const KernelPair& pair);

// "naive -> tiled", or one label for one name.
std::string PairLabel(const Analysis& baseline, const Analysis& current, const KernelPair& pair);

// The detailed pairs that matter: slower ones first, then faster ones, then the rest.
std::vector<const KernelPair*> NotablePairs(const Analysis& baseline, const Analysis& current,
                                            const Comparison& comparison);

// Every comparison of the report, for a pull request.
std::string VerdictMarkdown(const Report& report);

}  // namespace ridge
