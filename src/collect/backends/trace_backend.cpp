#include "collect/backends/trace_backend.hpp"

#include "collect/backends/cuda/cuda_backend.hpp"
#include "collect/backends/rocm/amd_backend.hpp"
#include "collect/backends/vulkan/vulkan_backend.hpp"

namespace ridge::collect {

void SetUpBackends(TraceSetup& setup) {
  SetUpCudaTracing(setup);
  SetUpRocmTracing(setup);
  SetUpVulkanTracing(setup);
}

}  // namespace ridge::collect
