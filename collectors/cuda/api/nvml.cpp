#include "cuda/api/nvml.hpp"

#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace ridge::collector::cuda {
namespace {

// Of nvml.h, which a toolkit may lack.
constexpr int kSuccess = 0;
constexpr int kSmClock = 1, kMemoryClock = 2, kDieTemperature = 0;

template <typename... Which>
GpuSensors::Read Sensor(const SharedLibrary& nvml, const char* function, double scale, void* device,
                        Which... which) {
  int (*get)(void*, Which..., unsigned*) = nullptr;
  nvml.Bind(function, get);
  return [=]() -> std::optional<double> {
    unsigned value = 0;
    if (get(device, which..., &value) != kSuccess) return std::nullopt;
    return value * scale;
  };
}

}  // namespace

GpuSensors SensorsOf(const std::string& pci_address) {
  try {
    const SharedLibrary nvml({"libnvidia-ml.so.1"});
    void* device = nullptr;
    if (nvml.Call("nvmlInit_v2") != kSuccess ||
        nvml.Call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device) != kSuccess) {
      return {};
    }
    return {.clock_mhz = Sensor(nvml, "nvmlDeviceGetClockInfo", 1, device, kSmClock),
            .memory_clock_mhz = Sensor(nvml, "nvmlDeviceGetClockInfo", 1, device, kMemoryClock),
            .power_w = Sensor(nvml, "nvmlDeviceGetPowerUsage", 1e-3, device),
            .temperature_c = Sensor(nvml, "nvmlDeviceGetTemperature", 1, device, kDieTemperature)};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace ridge::collector::cuda
