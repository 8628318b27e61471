#include "collect/trace_backend.hpp"

#include "collect/amd_backend.hpp"
#include "collect/cuda_backend.hpp"
#include "collect/vulkan_backend.hpp"

namespace ridge::collect {

void SetUpBackends(TraceSetup& setup) {
  SetUpCudaTracing(setup);
  SetUpRocmTracing(setup);
  SetUpVulkanTracing(setup);
}

}  // namespace ridge::collect
