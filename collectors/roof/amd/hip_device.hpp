#pragma once

#include <array>
#include <cstddef>

namespace ridge::roof::amd {

// The fields of hipDeviceProp_tR0600 that the benchmark reads. The layout is fixed from ROCm 6.0.
struct alignas(8) HipDevice {
  std::array<char, 256> name;
  std::array<char, 16> uuid;
  std::array<char, 76> skipped_1;
  int clock_khz;
  std::array<char, 36> skipped_2;
  int compute_units;
  std::array<char, 192> skipped_3;
  int pci_bus;
  int pci_device;
  int pci_domain;
  std::array<char, 12> skipped_4;
  int memory_clock_khz;
  int memory_bus_bits;
  std::array<char, 544> skipped_5;
  std::array<char, 256> target;  // "gfx90a:sramecc+:xnack-".
  std::array<char, 56> skipped_6;
};
static_assert(sizeof(HipDevice) == 1472 && offsetof(HipDevice, target) == 1160);

}  // namespace ridge::roof::amd
