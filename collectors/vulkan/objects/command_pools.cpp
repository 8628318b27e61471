#include "vulkan/objects/command_pools.hpp"

#include <mutex>

namespace ridge::collector::vulkan {

void CommandPools::AddPool(VkCommandPool pool, const VkCommandPoolCreateInfo& info) {
  const std::lock_guard lock(mutex_);
  pools_[pool].origin = {info.queueFamilyIndex,
                         (info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0};
}

void CommandPools::ResetPool(VkCommandPool pool) {
  const std::shared_lock lock(mutex_);
  for (VkCommandBuffer handle : pools_.at(pool).buffers) buffers_.at(handle).Reset();
}

void CommandPools::RemovePool(VkCommandPool pool) {
  const std::lock_guard lock(mutex_);
  const auto entry = pools_.extract(pool);
  if (!entry) return;
  for (VkCommandBuffer handle : entry.mapped().buffers) buffers_.erase(handle);
}

void CommandPools::Add(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles) {
  const std::lock_guard lock(mutex_);
  Pool& pool = pools_.at(info.commandPool);
  CommandBuffer::Origin origin = pool.origin;
  origin.is_secondary = info.level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  for (VkCommandBuffer handle : std::span(handles, info.commandBufferCount)) {
    pool.buffers.insert(handle);
    buffers_.try_emplace(handle, context_, queries_, counters_, handle, origin);
  }
}

void CommandPools::Remove(VkCommandPool pool, std::span<const VkCommandBuffer> handles) {
  const std::lock_guard lock(mutex_);
  for (VkCommandBuffer handle : handles) {
    pools_.at(pool).buffers.erase(handle);
    buffers_.erase(handle);
  }
}

CommandBuffer& CommandPools::At(VkCommandBuffer handle) {
  const std::shared_lock lock(mutex_);
  return buffers_.at(handle);
}

}  // namespace ridge::collector::vulkan
