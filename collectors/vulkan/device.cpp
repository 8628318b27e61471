#include "vulkan/device.hpp"

#include "base/text.hpp"

namespace ridge::collector::vulkan {

void Device::Introduce() {
  sink.AddDevice(gpu.Describe());

  std::vector<std::string> missing;
  const auto explain = [&](const char* what, bool is_offered, const char* need) {
    missing.push_back(Format("no {} ({} {})", what,
                             is_offered ? "the layer could not take" : "the driver lacks", need));
  };
  if (wanted.counts && !can.invocations) {
    explain("invocation counts", gpu.features.pipelineStatisticsQuery, "pipelineStatisticsQuery");
  }
  if (wanted.counts && !can.statistics) {
    explain("register statistics", gpu.HasRegisterStatistics(),
            VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  }
  if (wanted.counts && !counters.HoldsLock()) {
    explain("hardware counters", gpu.HasCounters(),
            can.counters ? "the profiling lock" : VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
  }
  if (!missing.empty()) {
    sink.AddNote("vulkan_lacks", Format("Vulkan gave {}.", Join(missing, " and ")));
  }
  if (wanted.timeline && !can.readable_clock) {
    sink.AddNote("estimated_clock",
                 "The driver lacks VK_EXT_calibrated_timestamps, so GPU work may be shown a little "
                 "early. Its durations are exact.");
  }
}

}  // namespace ridge::collector::vulkan
