#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the name of an AMD counter in a plan asks of the hardware.
namespace ridge::record {

struct AmdCounter {
  // What an instance number counts. Each goes through one compute die after another.
  enum class Unit : uint8_t {
    kGpu,           // SQ_WAVES, TCC_HIT_sum
    kChannel,       // TCC_HIT[3]
    kShaderEngine,  // SQ_WAVES_se[3]
    kComputeUnit,   // TCP_GATE_EN1_cu[3]
  };

  std::string event;         // "TCC_HIT". All instances of it take one slot of its block.
  bool accumulates = false;  // It adds up a level over all cycles: SQ_LEVEL_WAVES_ACCUM.
  Unit unit = Unit::kGpu;
  std::optional<uint32_t> instance;  // None in "TCC_HIT[]", which stands for all.

  static AmdCounter Parse(std::string_view name);
};

// "TCC_HIT[]" for "TCC_HIT[3]"; any other name as it is.
std::string WithoutInstance(std::string_view name);

}  // namespace ridge::record
