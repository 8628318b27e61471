#pragma once

#include <vector>

#include "roof/gpu.hpp"

namespace ridge::roof {

// Times each kernel and returns its best rate, in the same order. A kernel that does not compile
// has a problem in place of a rate; if one fails to run, or memory is short, this throws Error.
std::vector<Ceiling> TimeKernels(Gpu& gpu, const std::vector<Kernel>& kernels);

}  // namespace ridge::roof
