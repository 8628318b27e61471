#pragma once

#include <cstdint>

#include "core/tracer.hpp"
#include "record/api_names.hpp"

namespace ridge::collector {

enum class Memory : uint8_t { kDevice, kPinned, kManaged };

// For Tracer::Allocate and Free.
inline uint32_t MemoryTrack(Tracer& tracer, int32_t gpu, Memory memory) {
  if (memory == Memory::kDevice) return tracer.GpuCounter(gpu, record::kDeviceMemoryName, "bytes");
  return tracer.GpuCounter(
      gpu, memory == Memory::kPinned ? record::kPinnedMemoryName : record::kManagedMemoryName,
      "bytes");
}

}  // namespace ridge::collector
