#pragma once

#include <string>

#include "tables/report.hpp"
#include "tables/table.hpp"
#include "view/text/format/table_text.hpp"

namespace ridge {

inline constexpr size_t kScreenLines = 45;

size_t LinesOf(std::string_view text);

struct Screen {
  std::string results;
  std::string notes;
};

Cell LoadCell(const Load& load);
// Of the selection's time.
Cell ShareCell(const Subject& subject);

// The detailed kernels with what limits each, and up to `spare_lines` of their classes.
Table LimitTable(const Analysis& analysis, size_t label_width, size_t spare_lines);

// What that table's figures and marks mean.
std::string LimitLegend(const Analysis& analysis);

// The default view: which kernels take the time and what limits each, or for several workloads
// what changed. With up to ten kernels and two workloads, results and notes fit one screen.
Screen SummaryScreen(const Report& report, const Presentation& presentation);

// The verdict on a second workload against the first, as `ridge check` prints it.
Screen VerdictScreen(const Report& report, const Presentation& presentation);

}  // namespace ridge
