#include "compute.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace sample {

void Check(VkResult result) {
  if (result == VK_SUCCESS) return;
  std::fprintf(stderr, "Vulkan failed with VkResult %d.\n", result);
  std::exit(1);
}

Compute::Compute(const Setup& setup) : api_version_(setup.api_version) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = setup.api_version};
  const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = static_cast<uint32_t>(setup.layers.size()),
                                  .ppEnabledLayerNames = setup.layers.data(),
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
  Check(vkCreateInstance(&info, nullptr, &instance_));
  uint32_t count = 0;
  Check(vkEnumeratePhysicalDevices(instance_, &count, nullptr));
  std::vector<VkPhysicalDevice> gpus(count);
  Check(count > 0 ? vkEnumeratePhysicalDevices(instance_, &count, gpus.data())
                  : VK_ERROR_INCOMPATIBLE_DRIVER);
  gpu_ = *std::ranges::min_element(gpus, {}, [&](VkPhysicalDevice gpu) {
    vkGetPhysicalDeviceProperties(gpu, &properties);
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  });
  vkGetPhysicalDeviceProperties(gpu_, &properties);
  MakeDevice(setup.device_features);
  MakeLayout();
  pool = MakePool(queues[0].family);
}

Compute::~Compute() {
  vkDeviceWaitIdle(device);
  for (auto next = destructors_.rbegin(); next != destructors_.rend(); ++next) (*next)();
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

void Compute::MakeDevice(const void* features) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(gpu_, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(gpu_, &count, families.data());
  const std::array priorities{1.0F, 1.0F};
  std::vector<VkDeviceQueueCreateInfo> wanted;
  for (uint32_t family = 0; family < count; ++family) {
    wanted.push_back({.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                      .queueFamilyIndex = family,
                      .queueCount = std::min(families[family].queueCount, 2U),
                      .pQueuePriorities = priorities.data()});
  }
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = features,
                                .queueCreateInfoCount = count,
                                .pQueueCreateInfos = wanted.data()};
  Check(vkCreateDevice(gpu_, &info, nullptr, &device));
  for (uint32_t family = 0; family < count; ++family) {
    for (uint32_t index = 0; index < wanted[family].queueCount; ++index) {
      queues.push_back({nullptr, family, families[family].queueFlags});
      vkGetDeviceQueue(device, family, index, &queues.back().handle);
    }
  }
  std::ranges::stable_partition(queues, [](Queue one) { return one.flags & VK_QUEUE_COMPUTE_BIT; });
}

void Compute::MakeLayout() {
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                             VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo set_info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding};
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
  Check(vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set_layout));
  const VkPipelineLayoutCreateInfo layout_info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               nullptr, 0, 1, &set_layout};
  Check(vkCreatePipelineLayout(device, &layout_info, nullptr, &layout_));
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  const VkDescriptorPoolCreateInfo pool_info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  VkDescriptorPool sets = VK_NULL_HANDLE;
  Check(vkCreateDescriptorPool(device, &pool_info, nullptr, &sets));
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               nullptr, sets, 1, &set_layout};
  Check(vkAllocateDescriptorSets(device, &allocation, &set_));
  AtEnd([=, this] {
    vkDestroyDescriptorPool(device, sets, nullptr);
    vkDestroyPipelineLayout(device, layout_, nullptr);
    vkDestroyDescriptorSetLayout(device, set_layout, nullptr);
  });
}

VkDeviceMemory Compute::Allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted,
                                 VkMemoryPropertyFlags unwanted) {
  VkPhysicalDeviceMemoryProperties types;
  vkGetPhysicalDeviceMemoryProperties(gpu_, &types);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) ||
         (types.memoryTypes[type].propertyFlags & (wanted | unwanted)) != wanted) {
    Check(++type < types.memoryTypeCount ? VK_SUCCESS : VK_ERROR_FEATURE_NOT_PRESENT);
  }
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                  type};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  Check(vkAllocateMemory(device, &info, nullptr, &memory));
  AtEnd([=, this] { vkFreeMemory(device, memory, nullptr); });
  return memory;
}

Buffer Compute::MakeBuffer(VkDeviceSize bytes, VkMemoryPropertyFlags wanted,
                           VkMemoryPropertyFlags unwanted) {
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  Buffer buffer;
  Check(vkCreateBuffer(device, &info, nullptr, &buffer.handle));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
  VkDeviceMemory memory = Allocate(needs, wanted, unwanted);
  Check(vkBindBufferMemory(device, buffer.handle, memory, 0));
  if (wanted & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) {
    Check(vkMapMemory(device, memory, 0, bytes, 0, reinterpret_cast<void**>(&buffer.words)));
  }
  AtEnd([=, this] { vkDestroyBuffer(device, buffer.handle, nullptr); });
  return buffer;
}

void Compute::SetStorage(const Buffer& buffer) const {
  const VkDescriptorBufferInfo whole{buffer.handle, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set_,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .pBufferInfo = &whole};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

VkShaderModule Compute::MakeModule(std::span<const uint32_t> code) {
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      code.size_bytes(), code.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  Check(vkCreateShaderModule(device, &info, nullptr, &module));
  AtEnd([=, this] { vkDestroyShaderModule(device, module, nullptr); });
  return module;
}

VkPipeline Compute::MakePipeline(VkShaderModule module, const std::vector<uint32_t>& constants) {
  const auto count = static_cast<uint32_t>(constants.size());
  std::vector<VkSpecializationMapEntry> entries;
  for (uint32_t id = 0; id < count; ++id) entries.push_back({id, 4 * id, 4});
  const VkSpecializationInfo values{count, entries.data(), 4 * constants.size(), constants.data()};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags =
          api_version_ >= VK_API_VERSION_1_1 ? VkFlags{VK_PIPELINE_CREATE_DISPATCH_BASE_BIT} : 0,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, module, "main", &values},
      .layout = layout_};
  VkPipeline pipeline = VK_NULL_HANDLE;
  Check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  AtEnd([=, this] { vkDestroyPipeline(device, pipeline, nullptr); });
  return pipeline;
}

void Compute::SetName(VkObjectType type, const void* object, const char* name) const {
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           nullptr, type, reinterpret_cast<uint64_t>(object), name};
  Check(Find<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(device, &info));
}

VkQueryPool Compute::MakeQueries(VkQueryType type, uint32_t count) {
  const VkQueryPoolCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = type,
      .queryCount = count,
      .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
  VkQueryPool queries = VK_NULL_HANDLE;
  Check(vkCreateQueryPool(device, &info, nullptr, &queries));
  AtEnd([=, this] { vkDestroyQueryPool(device, queries, nullptr); });
  return queries;
}

VkCommandPool Compute::MakePool(uint32_t family) {
  const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
  VkCommandPool made = VK_NULL_HANDLE;
  Check(vkCreateCommandPool(device, &info, nullptr, &made));
  AtEnd([=, this] { vkDestroyCommandPool(device, made, nullptr); });
  return made;
}

VkCommandBuffer Compute::Begin(VkCommandPool from, VkCommandBufferUsageFlags usage) const {
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, from, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = nullptr;
  Check(vkAllocateCommandBuffers(device, &allocation, &commands));
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage};
  Check(vkBeginCommandBuffer(commands, &info));
  return commands;
}

void Compute::Bind(VkCommandBuffer commands, VkPipeline pipeline) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0,
                          nullptr);
}

void Compute::Barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &barrier, 0, nullptr, 0, nullptr);
}

void Compute::BeginLabel(VkCommandBuffer commands, const char* name) const {
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, name};
  Find<PFN_vkCmdBeginDebugUtilsLabelEXT>("vkCmdBeginDebugUtilsLabelEXT")(commands, &label);
}

void Compute::EndLabel(VkCommandBuffer commands) const {
  Find<PFN_vkCmdEndDebugUtilsLabelEXT>("vkCmdEndDebugUtilsLabelEXT")(commands);
}

void Compute::Run(VkQueue on, VkCommandBuffer commands) {
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
  Check(vkQueueSubmit(on, 1, &batch, VK_NULL_HANDLE));
  Check(vkQueueWaitIdle(on));
}

}  // namespace sample
