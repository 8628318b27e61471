#pragma once

#include <memory>
#include <shared_mutex>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "vulkan/objects/command_buffer.hpp"

namespace ridge::collector::vulkan {

// The program's command buffers on one device. Any thread may call it.
class CommandPools {
 public:
  CommandPools(const Context& context, QueryStore& queries, Counters& counters)
      : context_(context), queries_(queries), counters_(counters) {}

  void AddPool(VkCommandPool pool, const VkCommandPoolCreateInfo& info);
  void ResetPool(VkCommandPool pool);
  void RemovePool(VkCommandPool pool);

  void Add(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles);
  void Remove(VkCommandPool pool, std::span<const VkCommandBuffer> handles);

  // Throws for one that was never added.
  [[nodiscard]] CommandBuffer& At(VkCommandBuffer handle);

 private:
  struct Pool {
    CommandBuffer::Origin origin;
    std::unordered_set<VkCommandBuffer> buffers;
  };

  const Context& context_;
  QueryStore& queries_;
  Counters& counters_;
  std::shared_mutex mutex_;
  std::unordered_map<VkCommandPool, Pool> pools_;
  std::unordered_map<VkCommandBuffer, CommandBuffer> buffers_;
};

}  // namespace ridge::collector::vulkan
