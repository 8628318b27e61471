#pragma once

#include <string>

#include "metrics/statistic.hpp"

// Numbers for people to read.
namespace ridge {

// With `decimals` digits, or in scientific form where those would make it look like 0.
std::string FixedText(double value, int decimals);

// Three significant digits and a suffix: "1.05k", "16.8M". Short whole numbers stay: "1024".
std::string CompactText(double value);

// Three significant digits and a unit: "17.4 us", "208 ms".
std::string DurationText(double nanoseconds);

// A rate in a unit that starts with G, rescaled: "4.32 TB/s".
std::string RateText(double value, std::string_view giga_unit);

// Ten to a whole power: "0.01", "100", "10k".
std::string PowerOfTenText(double power);

// "not collected", "no activity".
std::string MissingText(Missing reason);

}  // namespace ridge
