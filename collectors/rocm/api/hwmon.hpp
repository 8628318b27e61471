#pragma once

#include "core/sensors.hpp"
#include "rocm/api/abi.hpp"

namespace ridge::collector::rocm {

// From the amdgpu driver's files. The partitions of a GPU share them.
GpuSensors SensorsOf(const abi::Agent& gpu);

}  // namespace ridge::collector::rocm
