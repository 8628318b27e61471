#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "record/fields.hpp"

namespace ridge::roof {

// A GPU, with all that its ceilings depend on. A text is empty, and a number 0, where it is
// unknown.
struct GpuFacts {
  std::string vendor;  // "amd", "nvidia".
  std::string product;
  std::string arch;
  std::string uuid;
  std::string partition;
  std::string driver;
  uint32_t compute_units = 0;
  uint32_t clock_mhz = 0;
  uint32_t power_limit_w = 0;
  double dram_peak = 0;  // GB/s.
};
void Fields(record::Is<GpuFacts> auto& gpu, auto field) {
  field(1, gpu.vendor);
  field(2, gpu.product);
  field(3, gpu.arch);
  field(4, gpu.uuid);
  field(5, gpu.partition);
  field(6, gpu.driver);
  field(7, gpu.compute_units);
  field(8, gpu.clock_mhz);
  field(9, gpu.power_limit_w);
  field(10, gpu.dram_peak);
}

struct Ceiling {
  std::string property;  // See store/workload/ceilings.hpp, which has the unit.
  std::string method;
  double value = 0;
  double theoretical = 0;  // 0 if the data sheet has none.
  std::string problem;     // If not empty, why there is no value.
};
void Fields(record::Is<Ceiling> auto& ceiling, auto field) {
  field(1, ceiling.property);
  field(2, ceiling.method);
  field(3, ceiling.value);
  field(4, ceiling.theoretical);
  field(5, ceiling.problem);
}

struct Ceilings {
  GpuFacts gpu;
  std::vector<Ceiling> ceilings;
  bool from_cache = false;
};
void Fields(record::Is<Ceilings> auto& result, auto field) {
  field(1, result.gpu);
  field(2, result.ceilings);
  field(3, result.from_cache);
}

}  // namespace ridge::roof
