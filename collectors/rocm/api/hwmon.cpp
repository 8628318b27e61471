#include "rocm/api/hwmon.hpp"

#include <cstdlib>
#include <filesystem>
#include <initializer_list>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace ridge::collector::rocm {
namespace fs = std::filesystem;
namespace {

// The first of `files` that exists: chips differ in which they have.
GpuSensors::Read Sensor(const fs::path& folder, std::initializer_list<const char*> files,
                        double per_unit) {
  for (const char* name : files) {
    if (std::error_code hidden; !fs::exists(folder / name, hidden)) continue;
    return [file = folder / name, per_unit]() -> std::optional<double> {
      try {
        const std::optional<double> value = ParseNumber(Trim(ReadSmallFile(file)));
        return value ? std::optional(*value / per_unit) : std::nullopt;
      } catch (const Error&) {
        return std::nullopt;  // The GPU is asleep, or being reset.
      }
    };
  }
  return nullptr;
}

}  // namespace

GpuSensors SensorsOf(const abi::Agent& gpu) {
  const char* sysfs = std::getenv("RIDGE_SYSFS");
  std::error_code absent;
  const fs::directory_iterator monitors(
      Format("{}/bus/pci/devices/{:04x}:{:02x}:{:02x}.0/hwmon", sysfs ? sysfs : "/sys", gpu.domain,
             (gpu.location_id >> 8) & 0xff, (gpu.location_id >> 3) & 0x1f),
      absent);
  if (monitors == fs::directory_iterator()) return {};
  const fs::path& folder = monitors->path();
  // The second temperature is the hottest spot's, and the first that of the die's edge.
  return {.clock_mhz = Sensor(folder, {"freq1_input"}, 1e6),
          .memory_clock_mhz = Sensor(folder, {"freq2_input"}, 1e6),
          .power_w = Sensor(folder, {"power1_input", "power1_average"}, 1e6),
          .temperature_c = Sensor(folder, {"temp2_input", "temp1_input"}, 1e3)};
}

}  // namespace ridge::collector::rocm
