#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/inspection.hpp"

namespace ridge::isa {

struct Sample {
  InstructionIndex instruction = 0;
  std::string_view state;  // As in SampleSite.
  uint64_t count = 0;
};

// Puts PC samples on instructions, blames each stall for a result on the loads that it waits for,
// and ranks the findings by their samples.
void AddSamples(std::span<const Sample> samples, Inspection& inspection);

}  // namespace ridge::isa
