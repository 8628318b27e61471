#pragma once

#include <algorithm>
#include <string_view>

// One input of a fuzzer holds several files, with a line "%%" between them.
namespace ridge {

inline constexpr std::string_view kBetweenParts = "\n%%\n";

// Removes the first part from `input`. Empty once there is none.
inline std::string_view TakePart(std::string_view& input) {
  const std::string_view part = input.substr(0, input.find(kBetweenParts));
  input.remove_prefix(std::min(part.size() + kBetweenParts.size(), input.size()));
  return part;
}

}  // namespace ridge
