#pragma once

#include <span>
#include <string>

#include "tables/report.hpp"

namespace ridge {

// "92%", "4.32 TB/s".
std::string QuantityText(const Evidence& evidence);

// "1.9x to 3.7x faster, about 17% of all time".
std::string GainText(const Finding& finding);

// Problem, evidence and advice as one passage.
std::string FindingMessage(const Finding& finding);

// The findings, numbered and wrapped at `width`. Each says what it assumes unless `is_brief`.
std::string FindingsText(const Analysis& analysis, std::span<const Finding> findings, size_t width,
                         bool is_brief);

}  // namespace ridge
