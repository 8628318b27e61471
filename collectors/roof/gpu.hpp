#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "roof/ceilings.hpp"
#include "roof/kernel.hpp"
#include "roof/runtime.hpp"

namespace ridge::roof {

// What the benchmark needs from a vendor besides the Runtime.
class Gpu {
 public:
  virtual ~Gpu() = default;

  [[nodiscard]] virtual const Runtime& Calls() const = 0;
  [[nodiscard]] virtual const GpuFacts& Facts() const = 0;
  [[nodiscard]] virtual std::vector<Kernel> Kernels() const = 0;
  // How much of the last moment it spent on kernels, if the driver tells.
  [[nodiscard]] virtual std::optional<double> BusyPercent() const = 0;

  // Directs the Runtime's calls to this GPU. Until then it is only looked at.
  virtual void Select() = 0;
  // What Runtime::load_module takes. Throws Error.
  [[nodiscard]] virtual std::string Compile(const Kernel& kernel) const = 0;
};

// The vendor has no driver or no GPU on this machine.
class NoGpuError : public Error {
 public:
  using Error::Error;
};

// Each throws NoGpuError, or Error if there are GPUs but `device` cannot be had.
std::unique_ptr<Gpu> OpenNvidiaGpu(int device);
std::unique_ptr<Gpu> OpenAmdGpu(int device);

// Starts the runtime and checks that it has `device`. Throws as those do.
void FindDevice(const Runtime& runtime, int device);

}  // namespace ridge::roof
