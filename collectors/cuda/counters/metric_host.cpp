#include "cuda/counters/metric_host.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace ridge::collector::cuda {
namespace {

size_t IndexOf(const CounterNames& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) - names.begin();
}

}  // namespace

CounterList::Host CounterList::MakeHost() const {
  auto create = RIDGE_CUPTI_PARAMS(
      Profiler_Host_Initialize, .profilerType = type, .pChipName = chip.c_str(),
      .pCounterAvailabilityImage = availability.empty() ? nullptr : availability.data());
  cupti.Check(cupti.cuptiProfilerHostInitialize(&create), "load the chip's counter list");
  return {create.pHostObject, [&library = cupti](CUpti_Profiler_Host_Object* host) {
            auto destroy = RIDGE_CUPTI_PARAMS(Profiler_Host_Deinitialize, .pHostObject = host);
            library.cuptiProfilerHostDeinitialize(&destroy);
          }};
}

bool CounterList::AddPass(const Host& host, CounterNames counters) const {
  auto add = RIDGE_CUPTI_PARAMS(Profiler_Host_ConfigAddMetrics, .pHostObject = host.get(),
                                .ppMetricNames = counters.data(), .numMetrics = counters.size());
  return cupti.cuptiProfilerHostConfigAddMetrics(&add) == CUPTI_SUCCESS;
}

Image CounterList::ConfigOf(const Host& host) const {
  auto size = RIDGE_CUPTI_PARAMS(Profiler_Host_GetConfigImageSize, .pHostObject = host.get());
  cupti.Check(cupti.cuptiProfilerHostGetConfigImageSize(&size), "schedule the counters");
  Image config(size.configImageSize);
  auto get = RIDGE_CUPTI_PARAMS(Profiler_Host_GetConfigImage, .pHostObject = host.get(),
                                .configImageSize = config.size(), .pConfigImage = config.data());
  cupti.Check(cupti.cuptiProfilerHostGetConfigImage(&get), "schedule the counters");
  return config;
}

size_t CounterList::RunsOf(Image config) const {
  auto count = RIDGE_CUPTI_PARAMS(Profiler_Host_GetNumOfPasses, .configImageSize = config.size(),
                                  .pConfigImage = config.data());
  cupti.Check(cupti.cuptiProfilerHostGetNumOfPasses(&count), "count passes");
  return count.numOfPasses;
}

size_t CounterList::CountRuns(CounterNames counters) const {
  const Host host = MakeHost();
  if (!AddPass(host, std::move(counters))) return 0;
  // Constants of the chip need no run at all.
  return std::max<size_t>(RunsOf(ConfigOf(host)), 1);
}

MetricHost::MetricHost(const Cupti& cupti, std::string chip, const record::Plan& plan)
    : cupti_(cupti), list_{cupti, std::move(chip)}, plan_(plan), evaluator_(list_.MakeHost()) {}

const Image& MetricHost::Config(size_t passes) {
  const std::lock_guard lock(mutex_);
  if (const auto known = configs_.find(passes); known != configs_.end()) return known->second;
  const CounterList::Host host = list_.MakeHost();
  const auto mismatch = [&] {
    return Error(
        "the program's CUPTI does not take the passes that another version planned; run Ridge with "
        "LD_PRELOAD={}",
        cupti_.path);
  };
  size_t runs = 0;
  for (size_t pass = 0; pass < passes; ++pass) {
    if (!list_.AddPass(host, Counters(pass, pass + 1))) throw mismatch();
    runs += 1 + plan_.passes[pass].extra_runs;
  }
  Image config = list_.ConfigOf(host);
  if (list_.RunsOf(config) != runs) throw mismatch();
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
