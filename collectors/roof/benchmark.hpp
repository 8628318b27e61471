#pragma once

#include "roof/ceilings.hpp"

namespace ridge::roof {

struct Request {
  int device = 0;  // As CUDA or HIP numbers the visible GPUs.
  bool use_cache = false;
  bool assume_idle = false;  // Measure even if the driver cannot tell whether the GPU is busy.
};

// Measures the GPU's ceilings and keeps them in the user's cache. It loads the vendor's driver into
// this process. Throws Error if there is no such GPU, or it is busy.
Ceilings FindCeilings(const Request& request);

}  // namespace ridge::roof
