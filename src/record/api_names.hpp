#pragma once

#include <cstdint>
#include <string_view>

// What traces call functions, copies and kinds of memory, whichever vendor's they are.
namespace ridge::record {

// What a function of CUDA or HIP is to a trace. The two name theirs alike.
struct ApiRole {
  std::string_view name;  // Without "_v2", "_ptsz" and the like.
  // It only looks something up. Frameworks make several such calls for each launch.
  bool is_trivial = false;
  bool waits = false;
  bool queues_work = false;
  bool allocates = false;  // Or frees.

  // Any other call gets its site only if it turns out long.
  [[nodiscard]] bool NeedsSite() const { return waits || queues_work || allocates; }
};

// Long enough to leave a GPU idle.
inline constexpr int64_t kLongCallNs = 100'000;

ApiRole RoleOfApiFunction(std::string_view symbol);

inline std::string_view CopyName(bool from_host, bool to_host) {
  if (from_host) return to_host ? "Host to host" : "Host to device";
  return to_host ? "Device to host" : "Device to device";
}
inline constexpr std::string_view kPeerCopyName = "Peer to peer";

// The counters of what is allocated.
inline constexpr std::string_view kDeviceMemoryName = "memory in use";
inline constexpr std::string_view kPinnedMemoryName = "pinned host memory";
inline constexpr std::string_view kManagedMemoryName = "managed memory";

}  // namespace ridge::record
