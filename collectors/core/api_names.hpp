#pragma once

#include <cstdint>
#include <string_view>

namespace ridge::collector {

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

}  // namespace ridge::collector
