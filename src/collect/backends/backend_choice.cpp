#include "collect/backends/backend_choice.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/rocm_folder.hpp"
#include "base/subprocess.hpp"
#include "collect/backends/cuda/cuda_backend.hpp"
#include "collect/backends/rocm/amd_backend.hpp"
#include "collect/backends/rocm/kfd_topology.hpp"
#include "collect/backends/vulkan/vulkan_backend.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

// What ROCPROF names, unless that is the SDK itself.
std::optional<fs::path> NamedRocprofv3() {
  const char* value = std::getenv("ROCPROF");
  const std::string name = value ? value : "";
  if (name.empty() || name == "rocprofiler-sdk") return std::nullopt;
  if (name == "rocprof" || name == "rocprofv2") {
    throw Error("ROCPROF={} is not supported; unset it, or name rocprofv3", name);
  }
  const fs::path in_rocm = RocmFolder() / "bin" / name;
  return name.find('/') == std::string::npos && fs::exists(in_rocm) ? in_rocm : FindProgram(name);
}

// Many processors have a Radeon built in, and drive an NVIDIA card all the same.
std::vector<record::Device> AmdGpusToProfile(const Catalog& catalog) {
  const bool prefers_nvidia =
      fs::exists("/dev/nvidiactl") && !fs::exists(RocmFolder()) && !std::getenv("ROCPROF");
  return prefers_nvidia ? std::vector<record::Device>() : FindAmdGpus(catalog);
}

std::unique_ptr<Backend> ChooseVendorsBackend(const BackendChoice& choice, const Catalog& catalog,
                                              const fs::path& program) {
  std::vector<record::Device> gpus = AmdGpusToProfile(catalog);
  if (gpus.empty()) return std::make_unique<CudaBackend>(program);
  using Form = ToolBackend::Form;
  if (const std::optional<fs::path> named = NamedRocprofv3(); named || choice.tool.attachment) {
    return std::make_unique<ToolBackend>(std::move(gpus), Form::kProgram,
                                         named.value_or(RocmFolder() / "bin/rocprofv3"),
                                         choice.tool);
  }
  if (!choice.no_native_tool && !choice.tool.sampling)
    return std::make_unique<RocmBackend>(std::move(gpus), choice.sdk_library);
  const fs::path libraries = choice.sdk_library.empty()
                                 ? RocmFolder() / "lib"
                                 : fs::path(choice.sdk_library).parent_path();
  const fs::path tool = choice.sdk_tool.empty()
                            ? libraries / "rocprofiler-sdk/librocprofiler-sdk-tool.so"
                            : fs::path(choice.sdk_tool);
  return std::make_unique<ToolBackend>(std::move(gpus), Form::kLibrary, tool, choice.tool,
                                       choice.sdk_library);
}

// Null if the machine has no Vulkan device.
std::unique_ptr<Backend> VulkanInstead(std::string why) {
  record::Probe machine = ProbeVulkan();
  if (machine.devices.empty()) return nullptr;
  return std::make_unique<VulkanBackend>(std::move(machine), std::move(why));
}

}  // namespace

std::unique_ptr<Backend> ChooseBackend(const BackendChoice& choice, const Catalog& catalog,
                                       const fs::path& program) {
  const bool names_a_vendor = choice.no_native_tool || !choice.sdk_library.empty() ||
                              choice.tool.attachment || std::getenv("ROCPROF");
  if (names_a_vendor || program.empty()) return ChooseVendorsBackend(choice, catalog, program);
  std::unique_ptr<Backend> vendors;
  try {
    vendors = ChooseVendorsBackend(choice, catalog, program);
  } catch (const Error& error) {
    if (std::unique_ptr<Backend> vulkan = VulkanInstead(error.what())) return vulkan;
    throw;
  }
  const std::string why = vendors->WhyUnusable();
  std::unique_ptr<Backend> vulkan = why.empty() ? nullptr : VulkanInstead(why);
  return std::move(vulkan ? vulkan : vendors);
}

bool CollectsOnAmd(const Catalog& catalog) { return !AmdGpusToProfile(catalog).empty(); }

std::unique_ptr<Backend> BackendForArch(const std::string& arch, const fs::path& program) {
  if (arch.starts_with("sm_")) return std::make_unique<CudaBackend>(program);
  if (!arch.starts_with("gfx")) throw UsageError("--arch takes a name like sm_90 or gfx942");
  return std::make_unique<RocmBackend>(std::vector<record::Device>(), "");
}

}  // namespace ridge::collect
