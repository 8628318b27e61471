#pragma once

#include <string>

#include "store/workload/device.hpp"

namespace ridge {

// "MI300X (gfx942, 304 CUs)".
std::string DeviceText(const Device& device);

}  // namespace ridge
