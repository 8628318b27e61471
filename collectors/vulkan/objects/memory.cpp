#include "vulkan/objects/memory.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/gpu_work.hpp"

namespace ridge::collector::vulkan {
namespace {

// 0 if unknown. Formats of one size have consecutive numbers, and this lists the last of each run.
uint32_t TexelSize(VkFormat format) {
  using Run = std::pair<VkFormat, uint32_t>;
  constexpr auto kRuns = std::to_array<Run>({{VK_FORMAT_UNDEFINED, 0},
                                             {VK_FORMAT_R4G4_UNORM_PACK8, 1},
                                             {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2},
                                             {VK_FORMAT_R8_SRGB, 1},
                                             {VK_FORMAT_R8G8_SRGB, 2},
                                             {VK_FORMAT_B8G8R8_SRGB, 3},
                                             {VK_FORMAT_A2B10G10R10_SINT_PACK32, 4},
                                             {VK_FORMAT_R16_SFLOAT, 2},
                                             {VK_FORMAT_R16G16_SFLOAT, 4},
                                             {VK_FORMAT_R16G16B16_SFLOAT, 6},
                                             {VK_FORMAT_R16G16B16A16_SFLOAT, 8},
                                             {VK_FORMAT_R32_SFLOAT, 4},
                                             {VK_FORMAT_R32G32_SFLOAT, 8},
                                             {VK_FORMAT_R32G32B32_SFLOAT, 12},
                                             {VK_FORMAT_R32G32B32A32_SFLOAT, 16},
                                             {VK_FORMAT_R64_SFLOAT, 8},
                                             {VK_FORMAT_R64G64_SFLOAT, 16},
                                             {VK_FORMAT_R64G64B64_SFLOAT, 24},
                                             {VK_FORMAT_R64G64B64A64_SFLOAT, 32},
                                             {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 4}});
  const auto* const run = std::ranges::lower_bound(kRuns, format, {}, &Run::first);
  return run == kRuns.end() ? 0 : run->second;
}

Command CopyBetween(bool from_host, bool to_host, std::optional<uint64_t> bytes) {
  return {.kind = Command::Kind::kCopy,
          .name = std::string(record::CopyName(from_host, to_host)),
          .bytes = bytes};
}

}  // namespace

void Memory::Allocate(VkDeviceMemory memory, const VkMemoryAllocateInfo& info) {
  const VkFlags properties = context_.gpu.memory.memoryTypes[info.memoryTypeIndex].propertyFlags;
  const Allocation allocation{context_.gpu.id, std::bit_cast<uint64_t>(memory), info.allocationSize,
                              !(properties & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)};
  allocations_.Set(memory, allocation);
  context_.sink.Allocate(allocation);
}

void Memory::Free(VkDeviceMemory memory) {
  if (const auto allocation = allocations_.Remove(memory)) context_.sink.Free(*allocation);
}

void Memory::FreeAll() {
  for (const auto& [memory, allocation] : allocations_.RemoveAll()) context_.sink.Free(*allocation);
}

void Memory::Bind(VkBuffer buffer, VkDeviceMemory memory) {
  const std::optional<Allocation> allocation = allocations_.Get(memory);
  buffers_.Set(buffer, {buffers_.Get(buffer).size, allocation && allocation->is_on_host});
}

void Memory::AddImage(VkImage image, VkFormat format) {
  texel_sizes_.Set(image, TexelSize(format));
}

Command Memory::Copy(VkBuffer from, VkBuffer to, std::optional<uint64_t> bytes) const {
  return CopyBetween(buffers_.Get(from).is_on_host, buffers_.Get(to).is_on_host, bytes);
}

Command Memory::Update(VkBuffer buffer, uint64_t bytes) const {
  return CopyBetween(true, buffers_.Get(buffer).is_on_host, bytes);
}

Command Memory::Fill(VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size) const {
  if (size == VK_WHOLE_SIZE) size = (buffers_.Get(buffer).size - offset) / 4 * 4;
  return {.kind = Command::Kind::kFill, .name = "Fill", .bytes = size};
}

std::optional<uint64_t> Memory::BytesOf(VkImage image, uint64_t texels) const {
  const uint32_t size = texel_sizes_.Get(image);
  return size > 0 ? std::optional(texels * size) : std::nullopt;
}

}  // namespace ridge::collector::vulkan
