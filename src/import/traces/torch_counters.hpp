#pragma once

#include <string>
#include <vector>

#include "import/ncu/ncu_results.hpp"
#include "import/traces/viewer_event.hpp"

namespace ridge {

// With `profiler_metrics`, torch.profiler records each kernel as a range with counters. The times
// of those ranges are made up: it shares the recording's length out evenly.
class TorchCounters {
 public:
  static constexpr std::string_view kCategory = "cuda_profiler_range";

  explicit TorchCounters(std::string file_name) : file_name_(std::move(file_name)) {}

  void Add(const FiledEvent& range, int32_t gpu);
  // `devices` are those that the file lists.
  [[nodiscard]] Workload Finish(const std::vector<record::Device>& devices) const;

 private:
  std::string file_name_;
  NcuResults results_{file_name_};
};

}  // namespace ridge
