#pragma once

#include <string>
#include <string_view>

#include "core/sensors.hpp"
#include "cuda/api/api.hpp"
#include "record/records.hpp"

namespace ridge::collector::cuda {

// "sm_90".
std::string ArchOf(const Driver& driver, CUdevice device);

// As in Device::address.
uint64_t AddressOf(const Driver& driver, CUdevice device);

record::Device DescribeDevice(const Driver& driver, CUdevice device);

// Through NVML, which takes up to a tenth of a second to start. None if that is not installed.
GpuSensors SensorsOf(const Driver& driver, CUdevice gpu);

// CUPTI's name of the device's chip: "GH100". Throws Error.
std::string ChipOf(const Cupti& cupti, CUdevice device);

// A chip of the architecture, for planning without a GPU; empty for one that is not known here.
std::string_view TypicalChipOf(std::string_view arch);

}  // namespace ridge::collector::cuda
