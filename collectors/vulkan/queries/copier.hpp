#pragma once

#include <memory>
#include <span>
#include <vector>

#include "vulkan/context.hpp"
#include "vulkan/queues/execution.hpp"

namespace ridge::collector::vulkan {

// The layer's own command buffers and fences for one queue, with which it takes the results of
// executions out of their queries. For one thread at a time; its functions throw Error.
class Copier {
 public:
  Copier(const Context& context, uint32_t family);
  ~Copier();
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;

  // A command buffer that fills the copies of `executions`. Null if there is nothing to fill.
  VkCommandBuffer Record(std::span<const std::shared_ptr<Execution>> executions);
  VkFence TakeFence();

  // Once they are no longer in use.
  void Recycle(std::span<const VkCommandBuffer> buffers, VkFence fence);

 private:
  VkCommandBuffer Begin();
  void MakeVisible(VkCommandBuffer commands, VkPipelineStageFlags stage,
                   VkAccessFlags access) const;

  const DeviceApi& api_;
  const uint32_t family_;
  const bool is_validated_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  std::vector<VkCommandBuffer> free_buffers_;
  std::vector<VkFence> fences_;
  std::vector<VkFence> free_fences_;
};

}  // namespace ridge::collector::vulkan
