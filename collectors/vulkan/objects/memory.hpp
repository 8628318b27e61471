#pragma once

#include <cstdint>
#include <optional>

#include "vulkan/api/handle_map.hpp"
#include "vulkan/context.hpp"

namespace ridge::collector::vulkan {

// Follows allocations, buffers and images, to tell a copy's direction and size. Memory that is not
// device-local is the host's. Any thread may call it.
class Memory {
 public:
  explicit Memory(const Context& context) : context_(context) {}

  void Allocate(VkDeviceMemory memory, const VkMemoryAllocateInfo& info);
  void Free(VkDeviceMemory memory);
  void FreeAll();

  void AddBuffer(VkBuffer buffer, VkDeviceSize size) { buffers_.Set(buffer, {.size = size}); }
  void Bind(VkBuffer buffer, VkDeviceMemory memory);
  void RemoveBuffer(VkBuffer buffer) { buffers_.Remove(buffer); }
  void AddImage(VkImage image, VkFormat format);
  void RemoveImage(VkImage image) { texel_sizes_.Remove(image); }

  // A null buffer stands for an image, which is taken to be on the device.
  [[nodiscard]] Command Copy(VkBuffer from, VkBuffer to, std::optional<uint64_t> bytes) const;
  [[nodiscard]] Command Update(VkBuffer buffer, uint64_t bytes) const;
  [[nodiscard]] Command Fill(VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size) const;
  // Known for uncompressed colour images that the program made.
  [[nodiscard]] std::optional<uint64_t> BytesOf(VkImage image, uint64_t texels) const;

 private:
  struct Buffer {
    VkDeviceSize size = 0;
    bool is_on_host = false;
  };

  const Context& context_;
  HandleMap<VkDeviceMemory, std::optional<Allocation>> allocations_;
  HandleMap<VkBuffer, Buffer> buffers_;
  HandleMap<VkImage, uint32_t> texel_sizes_;
};

}  // namespace ridge::collector::vulkan
