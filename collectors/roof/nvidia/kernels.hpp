#pragma once

#include <cstddef>
#include <vector>

#include "roof/kernel.hpp"

namespace ridge::roof::nvidia {

// `capability` is 90 for sm_90. A unit whose fastest instruction is not known here has no kernel,
// since a slower one would put the roof below real programs.
std::vector<Kernel> KernelsFor(int capability, size_t l2_bytes);

}  // namespace ridge::roof::nvidia
