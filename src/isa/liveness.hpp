#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isa/control_flow.hpp"

namespace ridge::isa {

// For each instruction, how many vector and accumulation registers hold a value just after it that
// is still needed, its own result included.
std::vector<uint16_t> LiveRegisters(std::span<const Operation> operations, const ControlFlow& flow);

}  // namespace ridge::isa
