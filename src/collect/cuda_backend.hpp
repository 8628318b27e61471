#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "collect/planner.hpp"
#include "record/probe.hpp"

namespace ridge::collect {

// The launcher's side of the CUDA collector.
class CudaBackend {
 public:
  // Finds the collector relative to the executable, and asks it about this machine. CUPTI may be
  // the one installed with `program`. Throws Error if the collector is missing or does not load.
  explicit CudaBackend(std::filesystem::path program = {},
                       record::ProbeDepth depth = record::ProbeDepth::kDevices);

  [[nodiscard]] const record::Probe& Machine() const { return machine_; }

  // The first of `gpus`, or of all. Throws Error, naming the cause, if it cannot be profiled.
  [[nodiscard]] const record::Device& DeviceToProfile(const std::vector<int32_t>& gpus) const;

  // Throws Error.
  [[nodiscard]] Planned Plan(const std::string& arch,
                             const std::vector<CounterGroup>& groups) const;

  // The variables that make a program load the collector.
  [[nodiscard]] std::map<std::string, std::string> Environment() const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path program_;
  record::Probe machine_;
};

}  // namespace ridge::collect
