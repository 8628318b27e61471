#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "cuda/api/api.hpp"
#include "record/records.hpp"

// CUPTI's host side, which needs no GPU: it schedules counters and turns raw counts into values.
namespace ridge::collector::cuda {

using Image = std::vector<uint8_t>;
using CounterNames = std::vector<const char*>;

// How many runs of a kernel reading these together takes; 0 if the chip lacks one of them. Throws
// Error if CUPTI does not know the chip.
size_t CountRuns(const Cupti& cupti, const std::string& chip, CounterNames counters);

// A plan on one chip. Any thread may use it. Everything here throws Error.
class MetricHost {
 public:
  MetricHost(const Cupti& cupti, std::string chip, const record::Plan& plan);

  // The configuration with the plan's first `passes`, in order. The reference stays valid.
  const Image& Config(size_t passes);
  // Of the passes from `first` up to `last`, each once.
  [[nodiscard]] CounterNames Counters(size_t first, size_t last) const;
  // Those passes' readings for each of the launches in `data`.
  std::vector<std::vector<record::Reading>> Evaluate(const Image& data, size_t first, size_t last,
                                                     size_t launches);

 private:
  const Cupti& cupti_;
  const std::string chip_;
  const record::Plan& plan_;
  std::mutex mutex_;
  std::shared_ptr<CUpti_Profiler_Host_Object> evaluator_;
  std::map<size_t, Image> configs_;
};

}  // namespace ridge::collector::cuda
