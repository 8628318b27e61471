#pragma once

#include <cstdint>
#include <string_view>

#include "core/tracer.hpp"

// What traces call copies and kinds of memory, whichever vendor's they are.
namespace ridge::collector {

inline std::string_view CopyName(bool from_host, bool to_host) {
  if (from_host) return to_host ? "Host to host" : "Host to device";
  return to_host ? "Device to host" : "Device to device";
}
inline constexpr std::string_view kPeerCopyName = "Peer to peer";

enum class Memory : uint8_t { kDevice, kPinned, kManaged };

// For Tracer::Allocate and Free.
inline uint32_t MemoryTrack(Tracer& tracer, int32_t gpu, Memory memory) {
  if (memory == Memory::kDevice) return tracer.GpuCounter(gpu, "memory in use", "bytes");
  return tracer.GpuCounter(gpu, memory == Memory::kPinned ? "pinned host memory" : "managed memory",
                           "bytes");
}

}  // namespace ridge::collector
