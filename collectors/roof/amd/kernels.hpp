#pragma once

#include <string_view>
#include <vector>

#include "roof/kernel.hpp"

namespace ridge::roof::amd {

// Any architecture but those of the Instinct line gets only the DRAM kernels: its fastest
// instructions are not known here, and slower ones would put the roof below real programs.
std::vector<Kernel> KernelsFor(std::string_view arch);

// Transfers on each wire of the memory bus in a cycle of the reported clock; 0 if unknown.
int MemoryTransfersPerCycle(std::string_view arch);

}  // namespace ridge::roof::amd
