#pragma once

#include <string>

#include "report/report.hpp"

namespace ridge {

// Problem, evidence and advice as one passage.
std::string FindingMessage(const Finding& finding);

// The first `count` findings, numbered and wrapped at `width`. Each says what it assumes unless
// `is_brief`.
std::string FindingsText(const Analysis& analysis, size_t count, size_t width, bool is_brief);

}  // namespace ridge
