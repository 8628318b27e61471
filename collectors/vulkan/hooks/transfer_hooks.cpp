#include <algorithm>
#include <array>
#include <optional>

#include "vulkan/hooks/hooks.hpp"

namespace ridge::collector::vulkan {
namespace {

using Allocator = const VkAllocationCallbacks*;

VKAPI_ATTR VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo* info,
                                   Allocator allocator, VkDeviceMemory* memory) {
  Device& device = DeviceOf(handle);
  const TimedCall timed(device.sink, "vkAllocateMemory");
  const VkResult result = device.api.AllocateMemory(handle, info, allocator, memory);
  if (result == VK_SUCCESS) device.sink.Guard([&] { device.memory.Allocate(*memory, *info); });
  return result;
}

VKAPI_ATTR void FreeMemory(VkDevice handle, VkDeviceMemory memory, Allocator allocator) {
  Device& device = DeviceOf(handle);
  const TimedCall timed(device.sink, "vkFreeMemory");
  device.sink.Guard([&] { device.memory.Free(memory); });
  device.api.FreeMemory(handle, memory, allocator);
}

// A way to hook a command: it is timed as the transfer that `describe(memory, ...)` returns.
struct Transfer {
  static void Run(Device& device, auto pass_on, auto describe, VkCommandBuffer commands,
                  auto... rest) {
    const auto begin = [&](Device& /*device*/, CommandBuffer& buffer) {
      buffer.BeginTransfer(describe(device.memory, rest...));
      return true;
    };
    Measure::Run(device, pass_on, begin, commands);
  }
};

constexpr auto kBufferCopy = [](const Memory& memory, VkBuffer from, VkBuffer to, uint32_t count,
                                const auto* regions) {
  uint64_t bytes = 0;
  for (const auto& region : std::span(regions, count)) bytes += region.size;
  return memory.Copy(from, to, bytes);
};

// Nothing if it covers all remaining layers, as their number is not kept.
template <typename Region>
std::optional<uint64_t> TexelsOf(const Region& region) {
  const auto texels = [](const VkExtent3D& extent, uint32_t layers) -> std::optional<uint64_t> {
    if (layers == VK_REMAINING_ARRAY_LAYERS) return std::nullopt;
    return uint64_t{extent.width} * extent.height * std::max(extent.depth, layers);
  };
  if constexpr (requires { region.imageExtent; }) {
    return texels(region.imageExtent, region.imageSubresource.layerCount);
  } else {
    return texels(region.extent, region.srcSubresource.layerCount);
  }
}

template <typename Region>
Command ImageCopy(const Memory& memory, VkBuffer from, VkImage image, VkBuffer to, uint32_t count,
                  const Region* regions) {
  uint64_t all = 0;
  for (const Region& region : std::span(regions, count)) {
    const std::optional<uint64_t> texels = TexelsOf(region);
    if (!texels) return memory.Copy(from, to, std::nullopt);
    all += *texels;
  }
  return memory.Copy(from, to, memory.BytesOf(image, all));
}

}  // namespace

std::span<const Hook> TransferHooks() {
  static const std::array hooks{
      RIDGE_HOOK(AllocateMemory),
      RIDGE_HOOK(FreeMemory),
      RIDGE_ON(CreateBuffer, After,
               [](Device& device, auto* info, Allocator, auto* buffer) {
                 device.memory.AddBuffer(*buffer, info->size);
               }),
      RIDGE_ON(DestroyBuffer, Before,
               [](Device& device, auto buffer, Allocator) { device.memory.RemoveBuffer(buffer); }),
      RIDGE_ON(BindBufferMemory, After,
               [](Device& device, auto buffer, auto memory, VkDeviceSize) {
                 device.memory.Bind(buffer, memory);
               }),
      RIDGE_ON_BOTH(BindBufferMemory2, After,
                    [](Device& device, uint32_t count, auto* infos) {
                      for (auto& info : std::span(infos, count))
                        device.memory.Bind(info.buffer, info.memory);
                    }),
      RIDGE_ON(CreateImage, After,
               [](Device& device, auto* info, Allocator, auto* image) {
                 device.memory.AddImage(*image, info->format);
               }),
      RIDGE_ON(DestroyImage, Before,
               [](Device& device, auto image, Allocator) { device.memory.RemoveImage(image); }),
      RIDGE_ON(CmdCopyBuffer, Transfer, kBufferCopy),
      RIDGE_ON_BOTH(CmdCopyBuffer2, Transfer,
                    [](const Memory& memory, auto* info) {
                      return kBufferCopy(memory, info->srcBuffer, info->dstBuffer,
                                         info->regionCount, info->pRegions);
                    }),
      RIDGE_ON(CmdCopyBufferToImage, Transfer,
               [](const Memory& memory, auto from, auto to, VkImageLayout, auto... regions) {
                 return ImageCopy(memory, from, to, {}, regions...);
               }),
      RIDGE_ON_BOTH(CmdCopyBufferToImage2, Transfer,
                    [](const Memory& memory, auto* info) {
                      return ImageCopy(memory, info->srcBuffer, info->dstImage, {},
                                       info->regionCount, info->pRegions);
                    }),
      RIDGE_ON(CmdCopyImageToBuffer, Transfer,
               [](const Memory& memory, auto from, VkImageLayout, auto to, auto... regions) {
                 return ImageCopy(memory, {}, from, to, regions...);
               }),
      RIDGE_ON_BOTH(CmdCopyImageToBuffer2, Transfer,
                    [](const Memory& memory, auto* info) {
                      return ImageCopy(memory, {}, info->srcImage, info->dstBuffer,
                                       info->regionCount, info->pRegions);
                    }),
      RIDGE_ON(CmdCopyImage, Transfer,
               [](const Memory& memory, auto from, VkImageLayout, VkImage, VkImageLayout,
                  auto... regions) { return ImageCopy(memory, {}, from, {}, regions...); }),
      RIDGE_ON_BOTH(CmdCopyImage2, Transfer,
                    [](const Memory& memory, auto* info) {
                      return ImageCopy(memory, {}, info->srcImage, {}, info->regionCount,
                                       info->pRegions);
                    }),
      RIDGE_ON(CmdUpdateBuffer, Transfer,
               [](const Memory& memory, auto buffer, VkDeviceSize, auto size, const void*) {
                 return memory.Update(buffer, size);
               }),
      RIDGE_ON(CmdFillBuffer, Transfer,
               [](const Memory& memory, auto buffer, auto offset, auto size, uint32_t) {
                 return memory.Fill(buffer, offset, size);
               }),
  };
  return hooks;
}

}  // namespace ridge::collector::vulkan
