#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/sensors.hpp"
#include "core/tracer.hpp"
#include "rocm/api/agents.hpp"
#include "rocm/api/hwmon.hpp"

namespace ridge::collector::rocm {

// Describes each GPU to the stream when the program first uses it, and reads its sensors from then
// on. Any thread may call it.
class UsedGpus {
 public:
  UsedGpus(Tracer& tracer, const std::vector<GpuAgent>& found) : tracer_(tracer) {
    for (const auto& [agent, device] : found) {
      Entry& gpu = gpus_[agent.id];
      gpu.device = device;
      gpu.sensors = SensorsOf(agent);
    }
  }

  // The number of a GPU, which is then in use. Nothing for a CPU.
  std::optional<int32_t> Use(abi::Id agent) {
    const auto found = gpus_.find(agent);
    if (found == gpus_.end()) return std::nullopt;
    Entry& gpu = found->second;
    if (!gpu.is_used.exchange(true)) tracer_.AddDevice(gpu.device);
    return gpu.device.id;
  }

  void SampleSensors() const {
    for (const auto& [agent, gpu] : gpus_) {
      if (gpu.is_used) gpu.sensors.Sample(tracer_, gpu.device.id);
    }
  }

 private:
  struct Entry {
    record::Device device;
    GpuSensors sensors;
    std::atomic<bool> is_used = false;
  };

  Tracer& tracer_;
  std::map<abi::Id, Entry> gpus_;
};

}  // namespace ridge::collector::rocm
