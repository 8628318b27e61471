// Only the library in timer/ has this, so Ridge takes the other for a CUPTI without a timer.

#include <array>

#include <cupti_profiler_host.h>

CUptiResult cuptiProfilerHostGetBaseMetrics(CUpti_Profiler_Host_GetBaseMetrics_Params* call) {
  static std::array names{"sm__cycles_active",    "sm__cycles_elapsed",
                          "dram__bytes_read",     "dram__bytes_write",
                          "gpu__dram_throughput", "sm__inst_executed_realtime"};
  call->ppMetricNames = names.data();
  call->numMetrics = call->metricType == CUPTI_METRIC_TYPE_COUNTER ? names.size() : 0;
  return CUPTI_SUCCESS;
}
