#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

// A comparison in sentences.
namespace ridge {

// "Slower: 1 of 3 kernels regressed by more than 3%."
std::string OverallText(const Analysis& baseline, const Analysis& current,
                        const Comparison& comparison);

// What became of a pair's time, and the metrics that moved, to follow the kernel's name.
std::string PairText(const Analysis& baseline, const Analysis& current, const KernelPair& pair);

// The detailed pairs that matter: slower ones first, then faster ones, then the rest.
std::vector<const KernelPair*> NotablePairs(const Analysis& baseline, const Analysis& current,
                                            const Comparison& comparison);

// Every comparison of the report, for a pull request.
std::string VerdictMarkdown(const Report& report);

}  // namespace ridge
