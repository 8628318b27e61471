#pragma once

#include <string>

#include "analysis/code/code_report.hpp"
#include "analysis/code/source_text.hpp"
#include "view/text/format/table_text.hpp"

// The views of `ridge isa` in text.
namespace ridge {

// The worst kernels and places, on one screen.
std::string CodeSummaryText(const CodeReport& report, const TextStyle& style);

// Every table and finding of every function.
std::string CodeDetailText(const CodeReport& report, const TextStyle& style);

// A line "FILE:LINE: RULE: MESSAGE" for each finding, the worst first.
std::string CodeFindingsText(const CodeReport& report);

// Source and assembly interleaved, with loops, findings and samples marked.
std::string CodeListingText(const CodeReport& report, SourceText& source, const TextStyle& style);

// What changed in resources, loops and findings.
std::string CodeComparisonText(const CodeReport& baseline, const CodeReport& current,
                               const TextStyle& style);

}  // namespace ridge
