#include "collect/backend_choice.hpp"

#include "base/error.hpp"
#include "collect/amd_backend.hpp"
#include "collect/cuda_backend.hpp"

namespace ridge::collect {

std::unique_ptr<Backend> ChooseBackend(const BackendChoice& /*choice*/, const Catalog& /*catalog*/,
                                       const std::filesystem::path& program) {
  return std::make_unique<CudaBackend>(program);
}

std::unique_ptr<Backend> BackendForArch(const std::string& arch) {
  if (arch.starts_with("sm_")) return std::make_unique<CudaBackend>();
  if (!arch.starts_with("gfx")) throw UsageError("--arch takes a name like sm_90 or gfx942");
  return std::make_unique<RocmBackend>(std::vector<record::Device>(), "");
}

}  // namespace ridge::collect
