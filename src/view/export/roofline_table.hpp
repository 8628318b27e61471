#pragma once

#include <filesystem>

#include "store/workload/device.hpp"

namespace ridge {

// Writes the device's measured ceilings as rocprof-compute's roofline.csv. Returns
// false, and writes nothing, if it has none.
bool WriteRooflineCsv(const Device& device, const std::filesystem::path& file);

}  // namespace ridge
