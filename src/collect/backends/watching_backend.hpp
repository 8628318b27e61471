#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collect/backends/backend.hpp"
#include "metrics/catalog.hpp"

namespace ridge::collect {

// The back end of a trace. It counts nothing, and has the guests of all the others, since a
// program may use several APIs or none.
class WatchingBackend final : public Backend {
 public:
  // Quick for an API that this machine lacks. Libraries installed with `program` count.
  WatchingBackend(const Catalog& catalog, const std::filesystem::path& program);

  // Of the first GPU; empty if there is none.
  [[nodiscard]] const std::string& GpuModel() const { return gpu_model_; }

  [[nodiscard]] GpuApi Api() const override { return GpuApi::kUnknown; }
  [[nodiscard]] Reach ReachOfRun() const override { return Reach::kOnePass; }
  [[nodiscard]] const record::Probe& Machine() const override { return machine_; }
  [[nodiscard]] Planned Plan(const Catalog& /*catalog*/, const record::Device& /*device*/,
                             const std::vector<CounterGroup>& /*groups*/) const override {
    return {};
  }
  void Inject(Injection& injection) const override { injection = injection_; }

 private:
  void WatchCuda(const std::filesystem::path& program);
  void WatchRocm(const Catalog& catalog);
  void NameModel(const record::Probe& machine);

  record::Probe machine_;  // CUDA's library and ROCm's devices, which their guests need.
  Injection injection_;
  std::string gpu_model_;
};

}  // namespace ridge::collect
