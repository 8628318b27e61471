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

// The counters of one chip, for launches or for the timer. Everything here throws Error, as when
// CUPTI does not know the chip.
struct CounterList {
  using Host = std::shared_ptr<CUpti_Profiler_Host_Object>;

  const Cupti& cupti;
  std::string chip;
  CUpti_ProfilerType type = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  Image availability;  // If not empty, it has only the counters that one GPU of that chip has.

  [[nodiscard]] Host MakeHost() const;
  // Each call starts a new pass, which is what keeps a pass's counters together.
  [[nodiscard]] bool AddPass(const Host& host, CounterNames counters) const;
  [[nodiscard]] Image ConfigOf(const Host& host) const;
  [[nodiscard]] size_t RunsOf(Image config) const;
  // How many runs of a kernel reading these together takes; 0 if the chip lacks one of them.
  [[nodiscard]] size_t CountRuns(CounterNames counters) const;
};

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
  const CounterList list_;
  const record::Plan& plan_;
  std::mutex mutex_;
  CounterList::Host evaluator_;
  std::map<size_t, Image> configs_;
};

}  // namespace ridge::collector::cuda
