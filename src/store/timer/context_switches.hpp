#pragma once

#include <cstdint>
#include <vector>

#include "record/timer.hpp"

namespace ridge::timer {

// Of the GPU from one context to another. A lone one is how it takes up the program's own.
enum class Switch : uint8_t { kNone, kLone, kOneOfMany };

// For each sample. A switch may span several.
std::vector<Switch> SwitchesOf(const record::Burst& burst);

}  // namespace ridge::timer
