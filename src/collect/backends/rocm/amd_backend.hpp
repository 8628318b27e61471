#pragma once

#include <filesystem>
#include <vector>

#include "collect/backends/backend.hpp"

namespace ridge::collect {

// What the ways to collect on AMD GPUs have in common.
class AmdBackend : public Backend {
 public:
  [[nodiscard]] GpuApi Api() const final { return GpuApi::kRocm; }
  [[nodiscard]] const record::Probe& Machine() const final { return machine_; }
  [[nodiscard]] Planned Plan(const Catalog& catalog, const record::Device& device,
                             const std::vector<CounterGroup>& groups) const override;

 protected:
  // `library` is the file of ROCm's that it works through.
  AmdBackend(std::vector<record::Device> devices, const std::filesystem::path& library);

 private:
  record::Probe machine_;
};

// The launcher's side of Ridge's own collector.
class RocmBackend : public AmdBackend {
 public:
  // `sdk_library` may be empty, for the one in the ROCm folder.
  RocmBackend(std::vector<record::Device> devices, const std::filesystem::path& sdk_library);

  [[nodiscard]] Reach ReachOfRun() const override { return Reach::kRotation; }
  void Inject(Injection& injection) const override;
};

}  // namespace ridge::collect
