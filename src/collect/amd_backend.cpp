#include "collect/amd_backend.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "collect/amd_planner.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kCollectorFile = "libridge_rocm.so";

}  // namespace

fs::path RocmFolder() {
  const char* folder = std::getenv("ROCM_PATH");
  return folder && *folder ? folder : "/opt/rocm";
}

AmdBackend::AmdBackend(std::vector<record::Device> devices, const fs::path& library)
    : machine_{.devices = std::move(devices), .device_problem = "the amdgpu driver lists none"} {
  if (fs::exists(library)) {
    machine_.vendor_library = fs::absolute(library);
  } else {
    machine_.library_problem = Format(
        "{} is missing; set ROCM_PATH to an installation of ROCm 7.0 or later", library.string());
  }
}

Planned AmdBackend::Plan(const record::Device& device,
                         const std::vector<CounterGroup>& groups) const {
  Planned planned = PlanAmdPasses(device.arch, groups);
  ListInstances(device, planned.plan);
  return planned;
}

RocmBackend::RocmBackend(std::vector<record::Device> devices, const fs::path& sdk_library)
    : AmdBackend(std::move(devices),
                 sdk_library.empty() ? RocmFolder() / "lib/librocprofiler-sdk.so" : sdk_library) {}

RunOutcome RocmBackend::Run(const RunOptions& options, const record::Settings& settings) const {
  const fs::path folder = CollectorFolder(kCollectorFile);
  if (folder.empty()) throw Error("{} is missing; install Ridge again", kCollectorFile);
  std::map<std::string, std::string> variables;
  if (!Preload(folder / kCollectorFile, variables)) {
    variables["ROCP_TOOL_LIBRARIES"] = folder / kCollectorFile;
  }
  Preload(folder / kPreloadFile, variables);
  // Without it, the runtimes look for the SDK only beside themselves, and a Python wheel's may be
  // anywhere. A copy that the program has already loaded still comes first.
  const fs::path sdk = Machine().vendor_library;
  variables["ROCPROFILER_REGISTER_LIBRARY"] = sdk;
  // It takes the place of the older libroctx64, whose ranges the SDK does not see.
  const fs::path roctx = sdk.parent_path() / "librocprofiler-sdk-roctx.so";
  if (fs::exists(roctx)) Preload(roctx, variables);
  return RunProgram(options, settings, std::move(variables));
}

}  // namespace ridge::collect
