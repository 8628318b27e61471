#pragma once

#include <filesystem>
#include <vector>

#include "collect/backends/backend.hpp"

namespace ridge::collect {

bool HasCudaDriver();

// If it is installed. It needs no driver to record NVTX ranges.
void InjectCudaGuest(Injection& injection);

// The launcher's side of the CUDA collector.
class CudaBackend : public Backend {
 public:
  // Finds the collector relative to the executable, and asks it about this machine. CUPTI may be
  // the one installed with `program`. Throws Error if the collector is missing or does not load.
  explicit CudaBackend(std::filesystem::path program = {},
                       record::ProbeDepth depth = record::ProbeDepth::kDevices);

  [[nodiscard]] GpuApi Api() const override { return GpuApi::kCuda; }
  [[nodiscard]] Reach ReachOfRun() const override { return Reach::kReplay; }
  [[nodiscard]] const record::Probe& Machine() const override { return machine_; }
  [[nodiscard]] Planned Plan(const Catalog& catalog, const record::Device& device,
                             const std::vector<CounterGroup>& groups) const override;
  [[nodiscard]] std::vector<record::TimerPass> FitTimerPasses(
      const record::Device& device, const std::vector<record::TimerPass>& passes) const override;
  void Inject(Injection& injection) const override;

 private:
  std::filesystem::path folder_;
  std::filesystem::path program_;
  record::Probe machine_;
};

}  // namespace ridge::collect
