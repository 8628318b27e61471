#pragma once

#include <span>
#include <string>

#include "tables/report.hpp"

// Phrases that several views share.
namespace ridge {

// The workload, its GPU and the size of the selection, on one line.
std::string HeadlineText(const Analysis& analysis);

// "app ran on node7 as: ./app 64", with as much of it as the workload has. Empty unless that was
// opened with what is private.
std::string OriginText(const Analysis& analysis);

// "1.31x faster", "same".
std::string VerdictText(const Speedup& speedup);

// The slowest rank and the imbalance; empty unless there are several ranks.
std::string RankText(const Analysis& analysis);

// "note: ...", wrapped at `width`.
std::string NoteText(std::string_view message, size_t width);

// Every workload's notes, wrapped at `width`.
std::string NotesText(const Report& report, size_t width);

// The findings, numbered and wrapped at `width`. Each says what it assumes unless `is_brief`.
std::string FindingsText(const Analysis& analysis, std::span<const Finding> findings, size_t width,
                         bool is_brief);

}  // namespace ridge
