#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/module.hpp"

namespace ridge::isa {

enum class Limiter : uint8_t { kNothing, kVgpr, kSgpr, kLds, kWorkgroupSize, kWavesAttribute };

// "vgpr", "lds".
std::string_view Name(Limiter limiter);

// What it takes to hold more waves: all of the savings together.
struct NextLevel {
  uint32_t waves = 0;
  uint32_t fewer_vgprs = 0;
  uint32_t fewer_sgprs = 0;
  uint32_t fewer_lds_bytes = 0;
};

// In waves for each SIMD, as compilers state it.
struct Occupancy {
  uint32_t waves = 0;
  uint32_t most_waves = 0;
  Limiter limiter = Limiter::kNothing;
  std::optional<NextLevel> next;  // Unset if no saving would help.
};

// Nothing if the registers, or the facts of the chip, are unknown.
std::optional<Occupancy> OccupancyOf(const Resources& resources, const Device& chip);

}  // namespace ridge::isa
