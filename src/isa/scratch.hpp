#pragma once

#include <span>

#include "isa/operation.hpp"

namespace ridge::isa {

// Sets `is_spill` on the accesses to scratch memory that save or restore registers; the others are
// to arrays on the stack. Returns false if that took a guess, as the input does not say.
bool ClassifyScratch(const Function& function, std::span<Operation> operations);

}  // namespace ridge::isa
