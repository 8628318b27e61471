#pragma once

#include <string>
#include <vector>

#include "tables/report.hpp"

// A comparison of kernels in sentences; total_text.hpp has that of the whole.
namespace ridge {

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
