#include "vulkan/queries/copier.hpp"

#include <cstring>

#include <dlfcn.h>

namespace ridge::collector::vulkan {
namespace {

// Until April 2024, Khronos's validation layer aborted if the next pending use of a secondary
// buffer's query was that same buffer (KhronosGroup/Vulkan-ValidationLayers#7874). Resetting the
// query in between avoids that. It is not done otherwise, as it could starve another queue that
// waits for the query.
bool IsValidationLoaded() {
  void* library = dlopen("libVkLayer_khronos_validation.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library) dlclose(library);
  return library != nullptr;
}

}  // namespace

Copier::Copier(const Context& context, uint32_t family)
    : api_(context.api), family_(family), is_validated_(IsValidationLoaded()) {}

Copier::~Copier() {
  api_.DestroyCommandPool(api_.handle, pool_, nullptr);
  for (const auto fence : fences_) api_.DestroyFence(api_.handle, fence, nullptr);
}

VkCommandBuffer Copier::Record(std::span<const std::shared_ptr<Execution>> executions) {
  constexpr VkAccessFlags kTransfers = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  VkCommandBuffer commands = nullptr;
  bool reads_memory = false;
  for (const std::shared_ptr<Execution>& execution : executions) {
    const bool resets = is_validated_ && execution->recording->has_secondaries;
    if (execution->is_timed_on_host || execution->is_spoiled) continue;
    if (execution->taken.empty() && !resets) continue;
    for (size_t i = 0; i < execution->copies.size(); ++i) {
      const QueryBlock& block = *execution->recording->blocks[i];
      if (!commands) commands = Begin();
      if (block.IsCopy() && !reads_memory) {
        MakeVisible(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, kTransfers);
        reads_memory = true;
      }
      block.CopyTo(*execution->copies[i], commands);
      if (resets) block.Reset(commands);
    }
  }
  if (!commands) return nullptr;
  // The next execution writes that memory again. Commands on queries are ordered without a barrier.
  if (reads_memory) MakeVisible(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, kTransfers);
  MakeVisible(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  Check(api_.EndCommandBuffer(commands), "record a command buffer");
  return commands;
}

VkCommandBuffer Copier::Begin() {
  if (!pool_) {
    const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family_};
    Check(api_.CreateCommandPool(api_.handle, &info, nullptr, &pool_), "make a command pool");
  }
  VkCommandBuffer commands = nullptr;
  if (free_buffers_.empty()) {
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                           pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    Check(api_.AllocateCommandBuffers(api_.handle, &info, &commands), "make a command buffer");
    // The layers below go by this pointer, which the loader sets only in the program's objects.
    std::memcpy(static_cast<void*>(commands), api_.handle, sizeof(void*));
  } else {
    commands = free_buffers_.back();
    free_buffers_.pop_back();
  }
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  Check(api_.BeginCommandBuffer(commands, &info), "record a command buffer");
  return commands;
}

void Copier::MakeVisible(VkCommandBuffer commands, VkPipelineStageFlags stage,
                         VkAccessFlags access) const {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_TRANSFER_WRITE_BIT, access};
  api_.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, stage, 0, 1, &barrier, 0,
                          nullptr, 0, nullptr);
}

VkFence Copier::TakeFence() {
  VkFence fence = VK_NULL_HANDLE;
  if (free_fences_.empty()) {
    const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    Check(api_.CreateFence(api_.handle, &info, nullptr, &fence), "make a fence");
    return fences_.emplace_back(fence);
  }
  fence = free_fences_.back();
  free_fences_.pop_back();
  Check(api_.ResetFences(api_.handle, 1, &fence), "reset a fence");
  return fence;
}

void Copier::Recycle(std::span<const VkCommandBuffer> buffers, VkFence fence) {
  free_buffers_.insert(free_buffers_.end(), buffers.begin(), buffers.end());
  free_fences_.push_back(fence);
}

}  // namespace ridge::collector::vulkan
