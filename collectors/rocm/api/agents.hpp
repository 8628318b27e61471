#pragma once

#include <vector>

#include "record/records.hpp"
#include "rocm/api/sdk.hpp"

namespace ridge::collector::rocm {

struct GpuAgent {
  const abi::Agent& agent;
  record::Device device;  // With the number that the program knows it by.
};

// `known` are the GPUs as the launcher found them. Throws Error.
std::vector<GpuAgent> FindGpus(const Sdk& sdk, const std::vector<record::Device>& known);

}  // namespace ridge::collector::rocm
