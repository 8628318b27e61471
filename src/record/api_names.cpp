#include "record/api_names.hpp"

#include <algorithm>
#include <initializer_list>

namespace ridge::record {

ApiRole RoleOfApiFunction(std::string_view symbol) {
  const std::string_view name = symbol.substr(0, symbol.find('_'));
  const auto has = [name](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [name](auto part) { return name.find(part) != name.npos; });
  };
  const bool looks_up = has({"Get", "Peek", "Query", "IsCapturing", "CaptureMode", "Occupancy",
                             "SetDevice", "Current", "KernelNameRef", "TensorMap", "TotalMem"});
  const bool is_slow = has({"MemGetInfo", "GetDeviceProperties"});
  return {.name = name,
          .is_trivial = name.empty() || (looks_up && !is_slow),
          .waits = has({"Synchronize"}),
          .queues_work = has({"Launch", "Memcpy", "Memset"}) && !has({"Node"}),
          .allocates = has({"Malloc", "Alloc", "Free", "MemCreate"})};
}

}  // namespace ridge::record
