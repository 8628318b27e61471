#include "cuda/api/device_facts.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "record/device_model.hpp"

namespace ridge::collector::cuda {
namespace {

int Attribute(const Driver& driver, CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  driver.cuDeviceGetAttribute(&value, attribute, device);
  return value;
}

std::string DriverVersion(const Driver& driver) {
  int version = 0;
  driver.cuDriverGetVersion(&version);
  std::string cuda = Format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  try {
    return Format("{} ({})", Trim(ReadSmallFile("/sys/module/nvidia/version")), cuda);
  } catch (const Error&) {
    return cuda;
  }
}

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

std::string ArchOf(const Driver& driver, CUdevice device) {
  return Format("sm_{}{}", Attribute(driver, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                Attribute(driver, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

uint64_t AddressOf(const Driver& driver, CUdevice device) {
  const auto get = [&](CUdevice_attribute attribute) {
    return uint64_t{static_cast<uint32_t>(Attribute(driver, device, attribute))};
  };
  return 1 + (get(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID) << 16 |
              get(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID) << 8 | get(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
}

record::Device DescribeDevice(const Driver& driver, CUdevice device) {
  std::array<char, 256> product{};
  driver.cuDeviceGetName(product.data(), product.size() - 1, device);
  record::Device facts{device, "nvidia", ArchOf(driver, device),
                       record::ModelOfProduct(product.data())};
  facts.address = AddressOf(driver, device);
  facts.properties = {{"product_name", product.data()}, {"driver_version", DriverVersion(driver)}};

  const auto get = [&](CUdevice_attribute attribute) -> double {
    return Attribute(driver, device, attribute);
  };
  const auto add = [&](const char* name, double value) {
    if (value > 0) facts.properties.push_back({name, Format("{:.15g}", value)});
  };
  const double warp = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  const double memory_khz = get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  size_t memory_bytes = 0;
  driver.cuDeviceTotalMem(&memory_bytes, device);
  add("cu_per_gpu", get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  add("wave_size", warp);
  add("max_waves_per_cu", get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / warp);
  add("max_workgroups_per_cu", get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR));
  add("workgroup_max_size", get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  add("max_sclk", get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1e3);
  add("max_mclk", memory_khz / 1e3);
  // Two transfers per clock.
  add("hbm_bw", 2 * memory_khz * get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8 / 1e6);
  add("gpu_memory_mib", static_cast<double>(memory_bytes >> 20));
  add("gpu_l2", get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) / 1024);
  add("lds_per_cu", get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR));
  add("lds_reserved_per_workgroup", get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK));
  add("registers_per_cu", get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR));
  return facts;
}

GpuSensors SensorsOf(const Driver& driver, CUdevice gpu) {
  const std::string pci_address =
      Format("{:04x}:{:02x}:{:02x}.0", Attribute(driver, gpu, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
             Attribute(driver, gpu, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
             Attribute(driver, gpu, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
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

std::string ChipOf(const Cupti& cupti, CUdevice device) {
  auto initialize = RIDGE_CUPTI_PARAMS(Profiler_Initialize);
  cupti.Check(cupti.cuptiProfilerInitialize(&initialize), "start its profiler");
  auto chip = RIDGE_CUPTI_PARAMS(Device_GetChipName, .deviceIndex = static_cast<size_t>(device));
  cupti.Check(cupti.cuptiDeviceGetChipName(&chip), "name the GPU's chip");
  return chip.pChipName;
}

std::string_view TypicalChipOf(std::string_view arch) {
  using Entry = std::pair<std::string_view, std::string_view>;
  static constexpr auto kChips = std::to_array<Entry>({{"sm_75", "TU102"},
                                                       {"sm_80", "GA100"},
                                                       {"sm_86", "GA102"},
                                                       {"sm_87", "GA10B"},
                                                       {"sm_89", "AD102"},
                                                       {"sm_90", "GH100"},
                                                       {"sm_100", "GB100"},
                                                       {"sm_103", "GB110"},
                                                       {"sm_110", "GB10B"},
                                                       {"sm_120", "GB202"},
                                                       {"sm_121", "GB20B"}});
  const auto* found = std::ranges::find(kChips, arch, &Entry::first);
  return found == kChips.end() ? "" : found->second;
}

}  // namespace ridge::collector::cuda
