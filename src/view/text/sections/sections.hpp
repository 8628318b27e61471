#pragma once

#include <string>
#include <variant>
#include <vector>

#include "tables/report.hpp"
#include "tables/table.hpp"

namespace ridge {

struct Heading {
  std::string text;
};

// Lines that are already laid out: a remark or a diagram.
struct Preformatted {
  std::string text;
};

using Section = std::variant<Heading, Preformatted, Table>;

// The full report in reading order, for the text and CSV writers.
std::vector<Section> ReportSections(const Report& report, const Presentation& presentation);

// Every selected kernel and dispatch, for --list-stats.
std::vector<Section> ListingSections(const Report& report, const Presentation& presentation);

std::string SectionsText(const std::vector<Section>& sections, const Presentation& presentation);

}  // namespace ridge
