#pragma once

#include <string>

#include "analysis/findings/findings.hpp"

namespace ridge {

// The problem and its evidence, as a sentence.
std::string ProblemText(const Finding& finding);

// " See a.cu:12, b.cuh:40."
std::string SourcesText(const Finding& finding);

// "92%", "4.32 TB/s".
std::string QuantityText(const Evidence& evidence);

// "1.9x to 3.7x faster, about 17% of all time".
std::string GainText(const Finding& finding);

// Problem, evidence and advice as one passage.
std::string FindingMessage(const Finding& finding);

}  // namespace ridge
