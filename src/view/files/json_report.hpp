#pragma once

#include <string>

#include "tables/report.hpp"

namespace ridge {

// docs/output.md describes the schema.
std::string JsonReport(const Report& report);

}  // namespace ridge
