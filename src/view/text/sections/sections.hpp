#pragma once

#include <string>
#include <variant>
#include <vector>

#include "tables/report.hpp"
#include "view/text/format/table_text.hpp"

namespace ridge {

struct Heading {
  std::string text;
};

// Lines that are already laid out: a remark or a diagram.
struct Preformatted {
  std::string text;
};

using Section = std::variant<Heading, Preformatted, Table>;

// The full report in reading order.
std::vector<Section> ReportSections(const Report& report, const Presentation& presentation);

// Its tables alone, with no diagram in place of any.
std::vector<Table> ReportTables(const Report& report, Presentation presentation);

// Every selected kernel and dispatch, for --list-stats.
std::vector<Section> ListingSections(const Report& report, const Presentation& presentation);

void WriteSections(const std::vector<Section>& sections, const Presentation& presentation,
                   const TextSink& write);

}  // namespace ridge
