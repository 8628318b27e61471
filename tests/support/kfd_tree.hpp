#pragma once

#include <filesystem>
#include <string>

#include "base/file.hpp"
#include "base/format.hpp"
#include "store/workload/device.hpp"

namespace ridge::test {

// Writes a synthetic sysfs, for RIDGE_SYSFS: node 0 is a CPU, and `count` GPUs like `gpu` follow.
inline void WriteKfdTree(const std::filesystem::path& sysfs, const Device& gpu, int count = 1) {
  const auto write = [&](const std::string& file, const std::string& text) {
    std::filesystem::create_directories((sysfs / file).parent_path());
    WriteFile(sysfs / file, text);
  };
  const auto fact = [&](std::string_view name) { return int(gpu.Fact(name).value_or(0)); };
  const int digits = std::stoi(gpu.arch.substr(gpu.arch.size() - 2), nullptr, 16);
  const int version =
      std::stoi(gpu.arch.substr(3, gpu.arch.size() - 5)) * 10000 + digits / 16 * 100 + digits % 16;
  const int engines = fact("se_per_gpu");
  write("class/kfd/kfd/topology/nodes/0/properties", "cpu_cores_count 64\nsimd_count 0\n");
  for (int node = 1; node <= count; ++node) {
    const std::string folder = Format("class/kfd/kfd/topology/nodes/{}/", node);
    write(folder + "properties",
          Format("cpu_cores_count 0\nsimd_count {}\nmax_waves_per_simd {}\nwave_front_size 64\n"
                 "array_count {}\nsimd_arrays_per_engine 1\ncu_per_simd_array {}\nsimd_per_cu 4\n"
                 "gfx_target_version {}\ndevice_id {}\nlocation_id {}\ndomain 0\n"
                 "max_engine_clk_fcompute {}\nunique_id {}\nnum_xcc {}\n",
                 4 * fact("cu_per_gpu"), fact("max_waves_per_cu") / 4, engines,
                 (fact("cu_per_gpu") + engines - 1) / engines, version, fact("gpu_chip_id"),
                 node << 8, fact("max_sclk"), 0xabc0 + node, fact("num_xcd")));
    write(folder + "mem_banks/0/properties",
          Format("size_in_bytes 68702699520\nmem_clk_max {}\n", fact("max_mclk")));
    for (const std::string mode : {"compute_partition", "memory_partition"}) {
      if (const std::string* value = gpu.Find(mode)) {
        write(Format("bus/pci/devices/0000:{:02x}:00.0/current_{}", node, mode), *value + "\n");
      }
    }
  }
}

}  // namespace ridge::test
