#pragma once

#include <string>
#include <vector>

#include "tables/declaration/type.hpp"

namespace ridge::test {

// An exported type for each named record and set of words in `documents`, or reached from them.
// Throws std::logic_error if two that differ have one name.
std::string TypeScriptOf(const std::vector<tables::Record>& documents);

}  // namespace ridge::test
