#pragma once

#include <map>
#include <string>
#include <vector>

#include "collect/backends/backend.hpp"

namespace ridge::collect {

// Switches the Vulkan layer on for the program, if it is installed. Nothing tells beforehand which
// API a program will use, so every run has it; it is loaded only into those that start Vulkan.
void AddVulkanLayer(std::map<std::string, std::string>& variables);

// The machine's Vulkan devices, or why the layer can record none.
record::Probe ProbeVulkan();

// For machines on which neither CUDA nor ROCm can be profiled, for the reason `why_alone`.
class VulkanBackend : public Backend {
 public:
  VulkanBackend(record::Probe machine, std::string why_alone)
      : machine_(std::move(machine)), why_alone_(std::move(why_alone)) {}

  [[nodiscard]] GpuApi Api() const override { return GpuApi::kVulkan; }
  [[nodiscard]] Reach ReachOfRun() const override { return Reach::kRotation; }
  [[nodiscard]] const record::Probe& Machine() const override { return machine_; }
  [[nodiscard]] std::string Caveat() const override;
  [[nodiscard]] Planned Plan(const Catalog& catalog, const record::Device& device,
                             const std::vector<CounterGroup>& groups) const override;
  void Inject(Injection& /*injection*/) const override {}  // Every run has the layer.

 private:
  record::Probe machine_;
  std::string why_alone_;
};

}  // namespace ridge::collect
