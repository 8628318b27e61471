#include "collect/backends/rocm/amd_backend.hpp"

#include "base/error.hpp"
#include "base/rocm_folder.hpp"
#include "collect/plan/amd_planner.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kCollectorFile = "libridge_rocm.so";

}  // namespace

AmdBackend::AmdBackend(std::vector<record::Device> devices, const fs::path& library)
    : machine_{.devices = std::move(devices), .device_problem = "the amdgpu driver lists none"} {
  if (fs::exists(library)) {
    machine_.vendor_library = fs::absolute(library);
  } else {
    machine_.library_problem = Format(
        "{} is missing; set ROCM_PATH to an installation of ROCm 7.0 or later", library.string());
  }
}

Planned AmdBackend::Plan(const Catalog& catalog, const record::Device& device,
                         const std::vector<CounterGroup>& groups) const {
  Planned planned = PlanAmdPasses(catalog, device.arch, groups);
  ListInstances(device, planned.plan);
  return planned;
}

RocmBackend::RocmBackend(std::vector<record::Device> devices, const fs::path& sdk_library)
    : AmdBackend(std::move(devices),
                 sdk_library.empty() ? RocmFolder() / "lib/librocprofiler-sdk.so" : sdk_library) {}

void RocmBackend::Inject(Injection& injection) const {
  std::map<std::string, std::string>& variables = injection.variables;
  const fs::path sdk = Machine().vendor_library;
  const fs::path folder = CollectorFolder(kCollectorFile);
  if (folder.empty()) throw Error("{} is missing; install Ridge again", kCollectorFile);
  if (!Preload(folder / kCollectorFile, variables)) {
    variables["ROCP_TOOL_LIBRARIES"] = folder / kCollectorFile;
  }
  // Without it, the runtimes look for the SDK only beside themselves, and a Python wheel's may be
  // anywhere. A copy that the program has already loaded still comes first.
  variables["ROCPROFILER_REGISTER_LIBRARY"] = sdk;
  // It takes the place of the older libroctx64, whose ranges the SDK does not see.
  const fs::path roctx = sdk.parent_path() / "librocprofiler-sdk-roctx.so";
  injection.hears_roctx = fs::exists(roctx) && Preload(roctx, variables);
}

}  // namespace ridge::collect
