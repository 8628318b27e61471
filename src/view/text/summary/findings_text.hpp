#pragma once

#include <span>
#include <string>

#include "tables/report.hpp"
#include "tables/wording/finding_text.hpp"

namespace ridge {

// The findings, numbered and wrapped at `width`. Each says what it assumes unless `is_brief`.
std::string FindingsText(const Analysis& analysis, std::span<const Finding> findings, size_t width,
                         bool is_brief);

}  // namespace ridge
