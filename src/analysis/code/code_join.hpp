#pragma once

#include "analysis/analysis.hpp"

namespace ridge {

// Sets the PC profiles, if the analysis has a place for them, and the source lines of its findings,
// from the kept code of the detailed kernels. With `is_instant`, no disassembler is run.
void JoinCode(const Catalog& catalog, bool is_instant, Analysis& analysis);

}  // namespace ridge
