#pragma once

#include <string_view>

namespace ridge::collector {

// What a function of CUDA or HIP is to a trace. The two name theirs alike.
struct ApiRole {
  std::string_view name;  // Without "_v2", "_ptsz" and the like.
  // It only looks something up. Frameworks make several such calls for each launch.
  bool is_trivial = false;
  bool waits = false;
  bool queues_work = false;
};

ApiRole RoleOfApiFunction(std::string_view symbol);

}  // namespace ridge::collector
