#pragma once

#include <string>
#include <vector>

#include "base/privacy.hpp"
#include "record/records.hpp"

namespace ridge::collect {

// What a workload stores of the command that made it, and of where that ran.
std::vector<record::Property> CommandProperties(const std::vector<std::string>& command,
                                                Privacy privacy);

}  // namespace ridge::collect
