#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <vulkan/vulkan.h>

// The least that a headless compute program needs. A failure ends the program.
namespace sample {

void Check(VkResult result);

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  uint32_t* words = nullptr;  // If the host can reach it.
};

struct Queue {
  VkQueue handle;
  uint32_t family;
  VkQueueFlags flags;
};

struct Setup {
  uint32_t api_version = VK_API_VERSION_1_1;
  std::vector<const char*> layers;
  const void* device_features = nullptr;  // A pNext chain.
};

// The first device that is no CPU, or else the first, with up to two queues of each family. Its
// shaders take one storage buffer. It destroys what it made.
class Compute {
 public:
  explicit Compute(const Setup& setup = {});
  ~Compute();
  Compute(const Compute&) = delete;
  Compute& operator=(const Compute&) = delete;

  // Of the first memory type with all properties in `wanted` and none in `unwanted`.
  Buffer MakeBuffer(VkDeviceSize bytes, VkMemoryPropertyFlags wanted,
                    VkMemoryPropertyFlags unwanted = 0);
  VkDeviceMemory Allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted,
                          VkMemoryPropertyFlags unwanted = 0);
  void SetStorage(const Buffer& buffer) const;

  VkShaderModule MakeModule(std::span<const uint32_t> code);
  // `constants` are the specialisation constants, from id 0.
  VkPipeline MakePipeline(VkShaderModule module, const std::vector<uint32_t>& constants = {});
  void SetName(VkObjectType type, const void* object, const char* name) const;
  VkQueryPool MakeQueries(VkQueryType type, uint32_t count);
  VkCommandPool MakePool(uint32_t family);

  // A command buffer that is ready for recording.
  VkCommandBuffer Begin(VkCommandPool from, VkCommandBufferUsageFlags usage = 0) const;
  void Bind(VkCommandBuffer commands, VkPipeline pipeline) const;
  static void Barrier(VkCommandBuffer commands);
  void BeginLabel(VkCommandBuffer commands, const char* name) const;
  void EndLabel(VkCommandBuffer commands) const;
  static void Run(VkQueue on, VkCommandBuffer commands);  // And waits for it.

  template <typename Function>
  Function Find(const char* name) const {
    return reinterpret_cast<Function>(vkGetInstanceProcAddr(instance_, name));
  }
  void AtEnd(std::function<void()> destroy) { destructors_.push_back(std::move(destroy)); }

  VkPhysicalDeviceProperties properties{};
  VkDevice device = nullptr;
  std::vector<Queue> queues;  // The first can compute.
  VkCommandPool pool = VK_NULL_HANDLE;

 private:
  void MakeDevice(const void* features);
  void MakeLayout();

  uint32_t api_version_;
  VkInstance instance_ = nullptr;
  VkPhysicalDevice gpu_ = nullptr;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> destructors_;
};

}  // namespace sample
