#pragma once

#include <span>
#include <string>

#include "tables/report.hpp"
#include "tables/table.hpp"

namespace ridge {

// One subject's values for a table of the layout, under a heading that names the subject.
struct SubjectValues {
  std::string heading;
  std::span<const MetricValue> values;
};

// "Pct of Peak".
std::string_view StatisticHeading(Statistic statistic);

// For one subject, a column per statistic. For several, their averages side by side.
Table MetricTable(const TableLayout& layout, std::span<const SubjectValues> subjects,
                  const Presentation& presentation);

// Why there is no value at all, if it is for want of counters.
std::optional<Missing> CommonGap(std::span<const SubjectValues> subjects);

}  // namespace ridge
