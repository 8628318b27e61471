#pragma once

#include <string>
#include <string_view>

#include "cuda/api/api.hpp"
#include "record/records.hpp"

namespace ridge::collector::cuda {

// "sm_90".
std::string ArchOf(const Driver& driver, CUdevice device);

record::Device DescribeDevice(const Driver& driver, CUdevice device);

// "0000:4f:00.0".
std::string PciAddressOf(const Driver& driver, CUdevice device);

// CUPTI's name of the device's chip: "GH100". Throws Error.
std::string ChipOf(const Cupti& cupti, CUdevice device);

// A chip of the architecture, for planning without a GPU; empty for one that is not known here.
std::string_view TypicalChipOf(std::string_view arch);

}  // namespace ridge::collector::cuda
