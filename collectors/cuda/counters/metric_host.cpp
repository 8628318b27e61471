#include "cuda/counters/metric_host.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace ridge::collector::cuda {
namespace {

using Host = std::shared_ptr<CUpti_Profiler_Host_Object>;

Host MakeHost(const Cupti& cupti, const std::string& chip) {
  auto create = RIDGE_CUPTI_PARAMS(Profiler_Host_Initialize,
                                   .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                                   .pChipName = chip.c_str());
  cupti.Check(cupti.cuptiProfilerHostInitialize(&create), "load the chip's counter list");
  return {create.pHostObject, [&cupti](CUpti_Profiler_Host_Object* host) {
            auto destroy = RIDGE_CUPTI_PARAMS(Profiler_Host_Deinitialize, .pHostObject = host);
            cupti.cuptiProfilerHostDeinitialize(&destroy);
          }};
}

// Each call starts a new pass, which is what keeps a pass's counters together.
CUptiResult AddPass(const Cupti& cupti, const Host& host, CounterNames counters) {
  auto add = RIDGE_CUPTI_PARAMS(Profiler_Host_ConfigAddMetrics, .pHostObject = host.get(),
                                .ppMetricNames = counters.data(), .numMetrics = counters.size());
  return cupti.cuptiProfilerHostConfigAddMetrics(&add);
}

Image ConfigOf(const Cupti& cupti, const Host& host) {
  auto size = RIDGE_CUPTI_PARAMS(Profiler_Host_GetConfigImageSize, .pHostObject = host.get());
  cupti.Check(cupti.cuptiProfilerHostGetConfigImageSize(&size), "schedule the counters");
  Image config(size.configImageSize);
  auto get = RIDGE_CUPTI_PARAMS(Profiler_Host_GetConfigImage, .pHostObject = host.get(),
                                .configImageSize = config.size(), .pConfigImage = config.data());
  cupti.Check(cupti.cuptiProfilerHostGetConfigImage(&get), "schedule the counters");
  return config;
}

size_t RunsOf(const Cupti& cupti, Image config) {
  auto count = RIDGE_CUPTI_PARAMS(Profiler_Host_GetNumOfPasses, .configImageSize = config.size(),
                                  .pConfigImage = config.data());
  cupti.Check(cupti.cuptiProfilerHostGetNumOfPasses(&count), "count passes");
  return count.numOfPasses;
}

size_t IndexOf(const CounterNames& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) - names.begin();
}

}  // namespace

size_t CountRuns(const Cupti& cupti, const std::string& chip, CounterNames counters) {
  const Host host = MakeHost(cupti, chip);
  if (AddPass(cupti, host, std::move(counters)) != CUPTI_SUCCESS) return 0;
  // Constants of the chip need no run at all.
  return std::max<size_t>(RunsOf(cupti, ConfigOf(cupti, host)), 1);
}

MetricHost::MetricHost(const Cupti& cupti, std::string chip, const record::Plan& plan)
    : cupti_(cupti), chip_(std::move(chip)), plan_(plan), evaluator_(MakeHost(cupti, chip_)) {}

const Image& MetricHost::Config(size_t passes) {
  const std::lock_guard lock(mutex_);
  if (const auto known = configs_.find(passes); known != configs_.end()) return known->second;
  const Host host = MakeHost(cupti_, chip_);
  const auto mismatch = [&] {
    return Error(
        "the program's CUPTI does not take the passes that another version planned; run Ridge with "
        "LD_PRELOAD={}",
        cupti_.path);
  };
  size_t runs = 0;
  for (size_t pass = 0; pass < passes; ++pass) {
    if (AddPass(cupti_, host, Counters(pass, pass + 1)) != CUPTI_SUCCESS) throw mismatch();
    runs += 1 + plan_.passes[pass].extra_runs;
  }
  Image config = ConfigOf(cupti_, host);
  if (RunsOf(cupti_, config) != runs) throw mismatch();
  return configs_[passes] = std::move(config);
}

CounterNames MetricHost::Counters(size_t first, size_t last) const {
  CounterNames names;
  for (size_t pass = first; pass < last; ++pass) {
    for (const std::string& counter : plan_.passes[pass].counters) {
      if (IndexOf(names, counter) == names.size()) names.push_back(counter.c_str());
    }
  }
  return names;
}

std::vector<std::vector<record::Reading>> MetricHost::Evaluate(const Image& data, size_t first,
                                                               size_t last, size_t launches) {
  const std::lock_guard lock(mutex_);
  auto info = RIDGE_CUPTI_PARAMS(RangeProfiler_GetCounterDataInfo, .pCounterDataImage = data.data(),
                                 .counterDataImageSize = data.size());
  cupti_.Check(cupti_.cuptiRangeProfilerGetCounterDataInfo(&info), "read its counter data");
  // Order is all that ties a range to its launch.
  if (info.numTotalRanges != launches) {
    throw Error("CUPTI counted {} launches where there were {}", info.numTotalRanges, launches);
  }
  CounterNames names = Counters(first, last);
  std::vector<double> values(names.size());
  std::vector<std::vector<record::Reading>> readings(launches);
  for (size_t range = 0; range < launches; ++range) {
    auto evaluate = RIDGE_CUPTI_PARAMS(
        Profiler_Host_EvaluateToGpuValues, .pHostObject = evaluator_.get(),
        .pCounterDataImage = data.data(), .counterDataImageSize = data.size(), .rangeIndex = range,
        .ppMetricNames = names.data(), .numMetrics = names.size(), .pMetricValues = values.data());
    cupti_.Check(cupti_.cuptiProfilerHostEvaluateToGpuValues(&evaluate), "evaluate counters");
    for (size_t pass = first; pass < last; ++pass) {
      record::Reading reading{.pass = static_cast<uint32_t>(pass)};
      for (const std::string& counter : plan_.passes[pass].counters) {
        reading.values.push_back(values[IndexOf(names, counter)]);
      }
      readings[range].push_back(std::move(reading));
    }
  }
  return readings;
}

}  // namespace ridge::collector::cuda
