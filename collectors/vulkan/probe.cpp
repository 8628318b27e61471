#include "record/probe.hpp"

#include "base/shared_library.hpp"
#include "record/codec.hpp"
#include "vulkan/api/gpu.hpp"

namespace ridge::collector::vulkan {
namespace {

constexpr const char* kLoader = "libvulkan.so.1";

std::vector<record::Device> FindDevices(PFN_vkGetInstanceProcAddr find) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
  if (create(&info, nullptr, &instance) != VK_SUCCESS) return {};
  const InstanceApi api{instance, find};
  std::vector<record::Device> devices;
  for (VkPhysicalDevice device : PhysicalDevices(api))
    devices.push_back(Gpu(api, device).Describe());
  api.DestroyInstance(instance, nullptr);
  return devices;
}

record::Probe ProbeMachine() {
  PFN_vkGetInstanceProcAddr find = nullptr;
  try {
    SharedLibrary({kLoader}).Bind("vkGetInstanceProcAddr", find);
  } catch (const Error&) {
    return {.device_problem = Format("the loader, {}, is not installed", kLoader)};
  }
  return {.devices = FindDevices(find),
          .device_problem = "the loader finds no driver with a device",
          .vendor_library = kLoader};
}

}  // namespace
}  // namespace ridge::collector::vulkan

const char* RidgeProbe(const char* /*program*/, ridge::record::ProbeDepth /*depth*/, size_t* size) {
  static std::string reply;
  reply = ridge::record::Encode(ridge::collector::vulkan::ProbeMachine());
  *size = reply.size();
  return reply.data();
}
