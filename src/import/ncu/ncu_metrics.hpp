#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// How Nsight Compute names, scales and prints its metrics.
namespace ridge {

// Today's raw name of a metric that is given by a name of any version, by a label of the details
// page, or by both. Empty for a label that stands for no one metric, and for a PM sampling series.
std::string NcuMetricName(std::string_view printed, std::string_view unit,
                          std::string_view section = {});

// The factor that takes a value in `unit` to the units that CUPTI reports: nanoseconds, bytes and
// plain counts, and rates per second. kUnknown for a unit that is not known.
double NcuUnitScale(std::string_view unit);
bool IsNcuTimeUnit(std::string_view unit);

// A number as ncu prints it in any locale.
std::optional<double> ParseNcuNumber(std::string_view text);

// The product of "(32, 32, 1)", or a plain number; kUnknown unless it is positive.
double NcuExtent(std::string_view text);

// Whether ncu prints this in place of a kernel's name for several that it measured as a whole.
inline bool IsNcuWholeRange(std::string_view name) { return name == "range" || name == "graph"; }

// The details page has some metrics only in the sentences of ncu's own rules.
struct QuotedMetrics {
  std::vector<std::pair<std::string_view, double>> values;
  std::string sentence;  // The part of the text that gives them.
};
QuotedMetrics NcuMetricsInAdvice(std::string_view advice);

}  // namespace ridge
