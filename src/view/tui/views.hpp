#pragma once

#include <set>
#include <string_view>

#include "tables/report.hpp"
#include "view/tui/page.hpp"

// Each of these fills a page from a report whose last workload is the one that is shown. If there
// are two, the first is the baseline.
namespace ridge::tui {

// What limits the kernels, the findings and the notes.
void ShowFindings(const Report& report, bool is_one_kernel, Page& page);

// Every block's title, with its tables if it is in `open`.
void ShowBlocks(const Report& report, const std::set<int>& open, Page& page);

// The rows of all blocks that match `search`.
void ShowMatches(const Report& report, std::string_view search, Page& page);

void ShowMemoryChart(const Report& report, Page& page);
void ShowRoofline(const Report& report, Page& page);

// The verdict against the baseline, and the largest changes first.
void ShowChanges(const Report& report, bool is_one_kernel, Page& page);

// Meaning, formula, value and inputs.
void ShowExplanation(const Catalog& catalog, const Report& report, const Entries& entries,
                     Page& page);

void ShowHelp(Page& page);

// Whether `text` has every word of `search`, in any letter case.
bool Matches(std::string_view text, std::string_view search);

}  // namespace ridge::tui
