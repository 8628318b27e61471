#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ridge {

// Tells this process from any other, on any machine and at any time. It consists of hexadecimal
// digits and underscores, and gives no host's name away.
std::string OwnMark();

enum class Life : uint8_t {
  kRuns,
  kEnded,
  kUnknown,  // It belongs to another machine or container, or is no mark.
};
Life LifeOf(std::string_view mark);

}  // namespace ridge
