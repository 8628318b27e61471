#include "collect/backends/vulkan/vulkan_backend.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "base/subprocess.hpp"
#include "record/codec.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kLayerFile = "libVkLayer_ridge.so";

// Throws Error if the layer cannot be used.
fs::path LayerFolder() {
  if (std::getenv("RIDGE_NO_VULKAN")) throw Error("RIDGE_NO_VULKAN is set");
  fs::path folder = CollectorFolder(kLayerFile);
  if (folder.empty()) throw Error("Ridge was built without Vulkan's headers (libvulkan-dev)");
  if (folder.native().find(':') != std::string::npos) {
    throw Error("the loader cannot search {}, for the colon in it", folder.string());
  }
  return folder;
}

}  // namespace

// The layer is an implicit one, below the folder in vulkan/implicit_layer.d. Every version of the
// loader finds it there, above the explicit layers and whatever VK_LAYER_PATH says.
void AddVulkanLayer(std::map<std::string, std::string>& variables) try {
  const char* users = std::getenv("XDG_DATA_DIRS");
  const std::string folders = Format("{}:{}", LayerFolder().string(),
                                     users && *users ? users : "/usr/local/share:/usr/share");
  variables.insert({{"XDG_DATA_DIRS", folders}, {"RIDGE_VULKAN", "1"}});
} catch (const Error&) {
  return;  // `ridge doctor` says why.
}

record::Probe ProbeVulkan() try {
  const fs::path layer = LayerFolder() / kLayerFile;
  return record::Decode<record::Probe>(RunInCopy("looking for Vulkan devices", [&] {
    decltype(&RidgeProbe) probe = nullptr;
    SharedLibrary({layer}).Bind("RidgeProbe", probe);
    size_t size = 0;
    const char* reply = probe("", record::ProbeDepth::kDevices, &size);
    return std::string(reply, size);
  }));
} catch (const Error& error) {
  return {.device_problem = error.what()};
}

std::string VulkanBackend::Caveat() const {
  return Format("only Vulkan can be recorded here. For CUDA and ROCm, {}", why_alone_);
}

// The layer finds out what the driver offers and takes it all, given any plan.
Planned VulkanBackend::Plan(const Catalog& /*catalog*/, const record::Device& /*device*/,
                            const std::vector<CounterGroup>& groups) const {
  record::Pass everything;
  for (const CounterGroup& group : groups) {
    everything.counters.insert(everything.counters.end(), group.counters.begin(),
                               group.counters.end());
  }
  return {.plan = {.passes = {std::move(everything)}}};
}

}  // namespace ridge::collect
