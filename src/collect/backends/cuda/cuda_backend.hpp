#pragma once

#include <filesystem>
#include <vector>

#include "collect/backends/backend.hpp"
#include "collect/backends/trace_backend.hpp"

namespace ridge::collect {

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
  [[nodiscard]] RunOutcome Run(const RunOptions& options,
                               const record::Settings& settings) const override;

 private:
  std::filesystem::path folder_;
  std::filesystem::path program_;
  record::Probe machine_;
};

void SetUpCudaTracing(TraceSetup& setup);

}  // namespace ridge::collect
