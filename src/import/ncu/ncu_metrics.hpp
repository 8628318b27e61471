#pragma once

#include <string>
#include <string_view>

// How Nsight Compute names and scales the metrics that it prints.
namespace ridge {

// The raw name of a metric that is printed under that name or under a label of the details page.
// Empty for a label that stands for no one metric in every version.
std::string NcuMetricName(std::string_view printed, std::string_view unit);

// The factor that takes a value in `unit` to the units that CUPTI reports: nanoseconds, bytes and
// plain counts, and rates per second.
double NcuUnitScale(std::string_view unit);

}  // namespace ridge
