#include "roof/benchmark.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "roof/cache.hpp"
#include "roof/gpu.hpp"
#include "roof/timing.hpp"

namespace ridge::roof {
namespace {

// A desktop keeps its GPU this busy, and leaves most runs undisturbed.
constexpr double kIdlePercent = 10;
// Drivers average the load over as much as a second, so work that has just ended still shows.
constexpr std::chrono::milliseconds kPollInterval(50);
constexpr int kPolls = 44;

std::unique_ptr<Gpu> OpenGpu(int device) {
  try {
    return OpenNvidiaGpu(device);
  } catch (const NoGpuError& nvidia) {
    try {
      return OpenAmdGpu(device);
    } catch (const NoGpuError& amd) {
      throw Error(
          "there is no GPU to measure; run this on a machine that has one, with ROCM_PATH set if "
          "ROCm is not in /opt/rocm (NVIDIA: {}; AMD: {})",
          nvidia.what(), amd.what());
    }
  }
}

void RequireIdle(const Gpu& gpu, const Request& request) {
  std::optional<double> busy = gpu.BusyPercent();
  if (!busy && !request.assume_idle) {
    throw Error(
        "the driver does not tell whether GPU {0} is busy, and other work would lower its "
        "ceilings; if there is none, run ridge bench --device {0} --assume-idle",
        request.device);
  }
  for (int poll = 0; poll < kPolls && busy > kIdlePercent; ++poll) {
    std::this_thread::sleep_for(kPollInterval);
    busy = gpu.BusyPercent();
  }
  if (busy > kIdlePercent) {
    throw Error(
        "GPU {0} is busy with other work, which would lower its ceilings; run ridge bench --device "
        "{0} when it is idle",
        request.device);
  }
}

// A ceiling is left out if any of its kernels failed: that one may have been the fastest.
std::vector<Ceiling> BestOfEach(const std::vector<Ceiling>& results) {
  std::vector<Ceiling> best;
  for (const Ceiling& result : results) {
    const auto known = std::ranges::find(best, result.property, &Ceiling::property);
    if (known == best.end()) {
      best.push_back(result);
    } else if (known->problem.empty() && (!result.problem.empty() || result.value > known->value)) {
      *known = result;
    }
  }
  return best;
}

}  // namespace

Ceilings FindCeilings(const Request& request) {
  const std::unique_ptr<Gpu> gpu = OpenGpu(request.device);
  const std::vector<Kernel> kernels = gpu->Kernels();
  const CacheEntry entry(gpu->Facts(), kernels);
  if (request.source != Source::kMeasurement) {
    if (std::optional<Ceilings> cached = entry.Read()) return *std::move(cached);
  }
  if (request.source == Source::kCacheOnly) return {gpu->Facts()};
  request.before_measuring();
  RequireIdle(*gpu, request);
  Ceilings measured{gpu->Facts(), BestOfEach(TimeKernels(*gpu, kernels))};
  if (std::ranges::max(measured.ceilings, {}, &Ceiling::value).value == 0) {
    throw Error("no benchmark kernel works on this GPU: {}", measured.ceilings.front().problem);
  }
  // Someone may have started meanwhile.
  RequireIdle(*gpu, request);
  entry.Write(measured);
  return measured;
}

}  // namespace ridge::roof
