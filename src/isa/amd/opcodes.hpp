#pragma once

#include <string_view>

#include "isa/operation.hpp"

namespace ridge::isa::amd {

// All that follows from an instruction's name.
struct Opcode {
  Operation operation;
  bool writes_first = false;  // Its first operand is a result.
  bool merges = false;        // The result depends on what the register held.
};

Opcode OpcodeNamed(std::string_view name);

}  // namespace ridge::isa::amd
