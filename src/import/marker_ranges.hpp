#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "workload/workload.hpp"

namespace ridge {

// Where on the host a launch came from.
struct LaunchOrigin {
  int64_t process_id = 0;
  int64_t thread_id = 0;
  int64_t correlation_id = 0;
};

// The ROCTX ranges of one process. A kernel may run long after its range has closed, so it is
// placed by the host call, or the range, that has its correlation id.
class MarkerRanges {
 public:
  struct Range {
    std::string name;
    int64_t thread_id = 0;
    int64_t correlation_id = 0;
    int64_t start_ns = 0;
    int64_t end_ns = 0;
  };

  // Ignores marks, which have no length.
  void Add(Range range);
  void AddHostCall(int64_t correlation_id, int64_t start_ns) {
    call_times_.emplace(correlation_id, start_ns);
  }
  [[nodiscard]] bool Empty() const { return ranges_.empty(); }

  // Sets the ranges of each dispatch, given its origin.
  void Assign(std::span<const LaunchOrigin> origins, Workload& workload);

 private:
  std::vector<Range> ranges_;
  std::unordered_map<int64_t, int64_t> call_times_;
};

}  // namespace ridge
