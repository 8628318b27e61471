#pragma once

#include <string>
#include <vector>

#include "analysis/compare/comparison.hpp"

// The verdict on a whole run, in sentences.
namespace ridge {

// "Slower: GPU time went from 10.0 ms to 30.0 ms, +200.0% (+198.1% to +201.9%)."
std::string OverallText(const Analysis& baseline, const Analysis& current,
                        const Comparison& comparison);

// What follows it: "+20.0 ms new: scale" and the other parts of the difference that are worth a
// line; the like launches that fail the run; the time that does not decide; and the baselines.
std::vector<std::string> AccountLines(const Analysis& baseline, const Analysis& current,
                                      const Comparison& comparison);

}  // namespace ridge
