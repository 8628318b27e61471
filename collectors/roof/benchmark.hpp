#pragma once

#include <cstdint>
#include <functional>

#include "roof/ceilings.hpp"

namespace ridge::roof {

// With kCacheOnly, the list of ceilings may be empty.
enum class Source : uint8_t { kMeasurement, kCacheFirst, kCacheOnly };

struct Request {
  int device = 0;  // As CUDA or HIP numbers the visible GPUs.
  Source source = Source::kMeasurement;
  bool assume_idle = false;  // Measure even if the driver cannot tell whether the GPU is busy.
  std::function<void()> before_measuring = [] {};
};

// Measures the GPU's ceilings and keeps them in the user's cache. It loads the vendor's driver into
// this process. Throws Error if there is no such GPU, or it is busy.
Ceilings FindCeilings(const Request& request);

}  // namespace ridge::roof
