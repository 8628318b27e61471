#include <algorithm>
#include <array>

#include "vulkan/hooks/hooks.hpp"

namespace ridge::collector::vulkan {
namespace {

using Api = DeviceApi;
using Allocator = const VkAllocationCallbacks*;

VKAPI_ATTR VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo* info,
                                   Allocator allocator, VkDeviceMemory* memory) {
  const TimedCall timed(DeviceOf(handle).sink, "vkAllocateMemory");
  return After<&Api::AllocateMemory>(
      [&](Device& device) { device.memory.Allocate(*memory, *info); }, handle, info, allocator,
      memory);
}

VKAPI_ATTR void FreeMemory(VkDevice handle, VkDeviceMemory memory, Allocator allocator) {
  const TimedCall timed(DeviceOf(handle).sink, "vkFreeMemory");
  Before<&Api::FreeMemory>([&](Device& device) { device.memory.Free(memory); }, handle, memory,
                           allocator);
}

VKAPI_ATTR VkResult CreateBuffer(VkDevice handle, const VkBufferCreateInfo* info,
                                 Allocator allocator, VkBuffer* buffer) {
  return After<&Api::CreateBuffer>(
      [&](Device& device) { device.memory.AddBuffer(*buffer, info->size); }, handle, info,
      allocator, buffer);
}

VKAPI_ATTR void DestroyBuffer(VkDevice handle, VkBuffer buffer, Allocator allocator) {
  Before<&Api::DestroyBuffer>([&](Device& device) { device.memory.RemoveBuffer(buffer); }, handle,
                              buffer, allocator);
}

VKAPI_ATTR VkResult BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                                     VkDeviceSize offset) {
  return After<&Api::BindBufferMemory>([&](Device& device) { device.memory.Bind(buffer, memory); },
                                       handle, buffer, memory, offset);
}

template <auto kNext>
VKAPI_ATTR VkResult BindBufferMemory2(VkDevice handle, uint32_t count,
                                      const VkBindBufferMemoryInfo* infos) {
  const auto bind = [&](Device& device) {
    for (const auto& info : std::span(infos, count)) device.memory.Bind(info.buffer, info.memory);
  };
  return After<kNext>(bind, handle, count, infos);
}

VKAPI_ATTR VkResult CreateImage(VkDevice handle, const VkImageCreateInfo* info, Allocator allocator,
                                VkImage* image) {
  return After<&Api::CreateImage>(
      [&](Device& device) { device.memory.AddImage(*image, info->format); }, handle, info,
      allocator, image);
}

VKAPI_ATTR void DestroyImage(VkDevice handle, VkImage image, Allocator allocator) {
  Before<&Api::DestroyImage>([&](Device& device) { device.memory.RemoveImage(image); }, handle,
                             image, allocator);
}

// What Measure takes, from a function that describes the transfer.
auto Transferring(auto describe) {
  return [describe](Device& device, CommandBuffer& buffer) {
    buffer.BeginTransfer(describe(device.memory));
    return true;
  };
}

template <typename Region>
auto CopyingBuffer(VkBuffer from, VkBuffer to, uint32_t count, const Region* regions) {
  return Transferring([=](const Memory& memory) {
    uint64_t bytes = 0;
    for (const Region& region : std::span(regions, count)) bytes += region.size;
    return memory.Copy(from, to, bytes);
  });
}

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
auto CopyingImage(VkBuffer from, VkImage image, VkBuffer to, uint32_t count,
                  const Region* regions) {
  return Transferring([=](const Memory& memory) {
    uint64_t all = 0;
    for (const Region& region : std::span(regions, count)) {
      const std::optional<uint64_t> texels = TexelsOf(region);
      if (!texels) return memory.Copy(from, to, std::nullopt);
      all += *texels;
    }
    return memory.Copy(from, to, memory.BytesOf(image, all));
  });
}

VKAPI_ATTR void CmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                              const VkBufferCopy* regions) {
  Measure<&Api::CmdCopyBuffer>(CopyingBuffer(from, to, count, regions), commands, from, to, count,
                               regions);
}

template <auto kNext>
VKAPI_ATTR void CmdCopyBuffer2(VkCommandBuffer commands, const VkCopyBufferInfo2* info) {
  Measure<kNext>(CopyingBuffer(info->srcBuffer, info->dstBuffer, info->regionCount, info->pRegions),
                 commands, info);
}

VKAPI_ATTR void CmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer from, VkImage to,
                                     VkImageLayout layout, uint32_t count,
                                     const VkBufferImageCopy* regions) {
  Measure<&Api::CmdCopyBufferToImage>(CopyingImage(from, to, {}, count, regions), commands, from,
                                      to, layout, count, regions);
}

template <auto kNext>
VKAPI_ATTR void CmdCopyBufferToImage2(VkCommandBuffer commands,
                                      const VkCopyBufferToImageInfo2* info) {
  Measure<kNext>(
      CopyingImage(info->srcBuffer, info->dstImage, {}, info->regionCount, info->pRegions),
      commands, info);
}

VKAPI_ATTR void CmdCopyImageToBuffer(VkCommandBuffer commands, VkImage from, VkImageLayout layout,
                                     VkBuffer to, uint32_t count,
                                     const VkBufferImageCopy* regions) {
  Measure<&Api::CmdCopyImageToBuffer>(CopyingImage({}, from, to, count, regions), commands, from,
                                      layout, to, count, regions);
}

template <auto kNext>
VKAPI_ATTR void CmdCopyImageToBuffer2(VkCommandBuffer commands,
                                      const VkCopyImageToBufferInfo2* info) {
  Measure<kNext>(
      CopyingImage({}, info->srcImage, info->dstBuffer, info->regionCount, info->pRegions),
      commands, info);
}

VKAPI_ATTR void CmdCopyImage(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout,
                             VkImage to, VkImageLayout to_layout, uint32_t count,
                             const VkImageCopy* regions) {
  Measure<&Api::CmdCopyImage>(CopyingImage({}, from, {}, count, regions), commands, from,
                              from_layout, to, to_layout, count, regions);
}

template <auto kNext>
VKAPI_ATTR void CmdCopyImage2(VkCommandBuffer commands, const VkCopyImageInfo2* info) {
  Measure<kNext>(CopyingImage({}, info->srcImage, {}, info->regionCount, info->pRegions), commands,
                 info);
}

VKAPI_ATTR void CmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                                VkDeviceSize size, const void* data) {
  Measure<&Api::CmdUpdateBuffer>(
      Transferring([=](const Memory& memory) { return memory.Update(buffer, size); }), commands,
      buffer, offset, size, data);
}

VKAPI_ATTR void CmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                              VkDeviceSize size, uint32_t value) {
  Measure<&Api::CmdFillBuffer>(
      Transferring([=](const Memory& memory) { return memory.Fill(buffer, offset, size); }),
      commands, buffer, offset, size, value);
}

}  // namespace

std::span<const Hook> TransferHooks() {
  static const std::array hooks{
      RIDGE_HOOK(AllocateMemory),       RIDGE_HOOK(FreeMemory),
      RIDGE_HOOK(CreateBuffer),         RIDGE_HOOK(DestroyBuffer),
      RIDGE_HOOK(BindBufferMemory),     RIDGE_HOOK_WITH_ALIAS(BindBufferMemory2),
      RIDGE_HOOK(CreateImage),          RIDGE_HOOK(DestroyImage),
      RIDGE_HOOK(CmdCopyBuffer),        RIDGE_HOOK_WITH_ALIAS(CmdCopyBuffer2),
      RIDGE_HOOK(CmdCopyBufferToImage), RIDGE_HOOK_WITH_ALIAS(CmdCopyBufferToImage2),
      RIDGE_HOOK(CmdCopyImageToBuffer), RIDGE_HOOK_WITH_ALIAS(CmdCopyImageToBuffer2),
      RIDGE_HOOK(CmdCopyImage),         RIDGE_HOOK_WITH_ALIAS(CmdCopyImage2),
      RIDGE_HOOK(CmdUpdateBuffer),      RIDGE_HOOK(CmdFillBuffer)};
  return hooks;
}

}  // namespace ridge::collector::vulkan
