#pragma once

#include <string>

#include "core/sensors.hpp"

namespace ridge::collector::cuda {

// Through NVML, which takes up to a tenth of a second to start. None if that is not installed.
GpuSensors SensorsOf(const std::string& pci_address);

}  // namespace ridge::collector::cuda
