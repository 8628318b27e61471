#pragma once

#include <array>
#include <string_view>

#include "isa/operation.hpp"

namespace ridge::isa::nvidia {

// All that follows from an instruction's name and modifiers.
struct Opcode {
  Operation operation;
  bool has_result = true;  // Its first operand after any predicates is written, if a register.
  // SASS names only the first register of a wide operand. These are the sizes of the result and of
  // the sources after it, leaving out addresses and predicates.
  std::array<uint8_t, 4> widths{1, 1, 1, 1};
  bool has_wide_address = false;
};

// `name` is, say, "LDG.E.128".
Opcode OpcodeNamed(std::string_view name);

}  // namespace ridge::isa::nvidia
