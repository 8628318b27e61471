#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/build/launch.hpp"

namespace ridge {

// Where on the host a launch came from.
struct LaunchOrigin {
  int64_t process_id = 0;
  int64_t thread_id = 0;
  int64_t correlation_id = 0;
};

// The ROCTX ranges of one host. A kernel may run long after its range has closed, so it is
// placed by the host call, or the range, that has its correlation id.
class MarkerRanges {
 public:
  struct Range {
    std::string name;
    int64_t thread_id = 0;
    int64_t start_ns = 0;
    int64_t end_ns = 0;
  };

  // Ignores marks, which have no length.
  void Add(const HostSpan& span, std::string_view name);
  void AddHostCall(const HostSpan& call) {
    if (call.start_ns) calls_.push_back({call.thread_id, call.correlation_id, *call.start_ns});
  }
  [[nodiscard]] bool Empty() const { return ranges_.empty(); }

  // Sets the ranges of each dispatch, given its origin.
  void Assign(std::span<const LaunchOrigin> origins, Workload& workload);

 private:
  std::vector<Range> ranges_;
  std::vector<std::array<int64_t, 3>> calls_;  // Thread, correlation id and start.
};

}  // namespace ridge
