#pragma once

#include <string>

#include "roof/ceilings.hpp"

namespace ridge {

inline constexpr int kHighestDevice = 1023;

// What `ridge bench` prints for the GPU numbered `device`.
std::string CeilingsText(int device, const roof::Ceilings& result);
std::string CeilingsJson(int device, const roof::Ceilings& result);

}  // namespace ridge
