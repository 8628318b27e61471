#pragma once

#include <string>
#include <vector>

#include "import/traces/viewer_event.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {

// With `profiler_metrics`, torch.profiler records each kernel as a range with counters. The times
// of those ranges are made up: it shares the recording's length out evenly.
class TorchCounters {
 public:
  static constexpr std::string_view kCategory = "cuda_profiler_range";

  explicit TorchCounters(std::string file_name);

  void Add(const FiledEvent& range, int32_t gpu);
  // `devices` are those that the file lists.
  Workload Finish(const std::vector<record::Device>& devices) &&;

 private:
  RunBuilder builder_;
  int64_t count_ = 0;
};

}  // namespace ridge
