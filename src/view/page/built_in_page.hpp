#pragma once

#include <string_view>

namespace ridge {

// Defined in a file that the build makes. Empty where npm could not run.
std::string_view BuiltInPage();

}  // namespace ridge
