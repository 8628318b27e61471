#include "collect/backends/backend.hpp"

#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "collect/backends/vulkan/vulkan_backend.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;

std::string Backend::WhyUnusable() const {
  const record::Probe& machine = Machine();
  if (!machine.devices.empty())
    return machine.vendor_library.empty() ? machine.library_problem : "";
  const char* visible = Api() == GpuApi::kCuda ? std::getenv("CUDA_VISIBLE_DEVICES") : nullptr;
  return Format("there is no GPU to profile: {}{}", machine.device_problem,
                visible ? Format(", with CUDA_VISIBLE_DEVICES='{}'", visible) : "");
}

const record::Device& Backend::DeviceToProfile(const std::vector<int32_t>& gpus) const {
  if (const std::string why = WhyUnusable(); !why.empty()) {
    throw Error("{}. The program was not started; see ridge doctor", why);
  }
  const std::vector<record::Device>& devices = Machine().devices;
  for (const int32_t gpu : gpus) {
    if (gpu >= std::ssize(devices)) {
      throw Error("there is no GPU {}; they are numbered 0 to {}", gpu, devices.size() - 1);
    }
  }
  return devices[gpus.empty() ? 0 : gpus.front()];
}

RunOutcome Backend::Run(const RunOptions& options, const record::Settings& settings) const {
  Injection injection;
  Inject(injection);
  AddVulkanLayer(injection.variables);
  return RunProgram(options, settings, std::move(injection));
}

fs::path CollectorFolder(std::string_view library) {
  const fs::path own_folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& prefix : {own_folder, own_folder.parent_path()}) {
    if (fs::exists(prefix / "lib/ridge" / library)) return prefix / "lib/ridge";
  }
  return {};
}

bool Preload(const fs::path& library, std::map<std::string, std::string>& variables) {
  if (library.native().find_first_of(" :") != std::string::npos) return false;
  const char* users = std::getenv("LD_PRELOAD");
  std::string& list = variables.try_emplace("LD_PRELOAD", users ? users : "").first->second;
  list += Format("{}{}", list.empty() ? "" : ":", library.string());
  // Or a program built with AddressSanitizer would refuse to start.
  const char* options = std::getenv("ASAN_OPTIONS");
  variables["ASAN_OPTIONS"] =
      Format("verify_asan_link_order=0{}", options && *options ? Format(":{}", options) : "");
  return true;
}

}  // namespace ridge::collect
