#include "collect/backends/pc_sampling.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"

namespace ridge::collect {
namespace {

uint64_t Cycles(uint64_t interval, uint64_t least, uint64_t usual) {
  if (interval == 0) return usual;
  if (interval >= least && std::has_single_bit(interval)) return interval;
  throw UsageError("--pc-sampling-interval takes a power of 2 here{}, such as {}",
                   least > 1 ? Format(", from {} on", least) : "",
                   std::bit_ceil(std::max(interval, least)));
}

}  // namespace

PcSampling PcSampling::For(const std::string& arch) const {
  if (arch.starts_with("sm_")) {
    if (!method.empty()) throw UsageError("NVIDIA GPUs have no --pc-sampling-method to choose");
    return {.interval = Cycles(interval, 32, 16384)};
  }
  if (!arch.starts_with("gfx") || arch == "gfx906" || arch == "gfx908") {
    throw Error("PC sampling needs CUDA, or ROCm and an Instinct MI200 or later; this GPU is {}",
                arch);
  }
  const bool has_stochastic = arch.starts_with("gfx94") || arch.starts_with("gfx95");
  if (method == "host_trap" || (method.empty() && !has_stochastic))
    return {"host_trap", interval > 0 ? interval : 512};
  if (arch == "gfx90a")
    throw Error("gfx90a has no stochastic sampling; use --pc-sampling-method host_trap");
  return {"stochastic", Cycles(interval, 1, uint64_t{1} << 20)};
}

}  // namespace ridge::collect
