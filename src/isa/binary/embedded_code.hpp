#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ridge::isa {

inline constexpr uint64_t kLargestInput = uint64_t{2} << 30;  // Also of a bundle, decompressed.

// Whether `bytes` start as an AMD code object or a cubin does.
bool IsGpuElf(std::string_view bytes);

// The AMD code objects anywhere in an executable, library, archive or offload bundle, compressed or
// not. Throws Error if one is damaged.
std::vector<std::string> EmbeddedCodeObjects(std::string_view bytes);

// Whether there is an NVIDIA fat binary anywhere in `bytes`.
bool HasFatBinary(std::string_view bytes);

}  // namespace ridge::isa
