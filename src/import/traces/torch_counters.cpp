#include "import/traces/torch_counters.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "import/ncu/ncu_metrics.hpp"
#include "store/native/record_conversion.hpp"

namespace ridge {

void TorchCounters::Add(const FiledEvent& range, int32_t gpu) {
  NcuResult& result = results_.Add(
      {.kernel = std::string(range.name == "__missing__" ? "(unnamed kernel)" : range.name),
       .id = std::ssize(results_.All()),
       .gpu_id = gpu});
  for (const auto& [name, text] : range.arguments)
    results_.AddMetric(result, NcuMetricName(name, ""), ParseNumber(text).value_or(kUnknown));
}

Workload TorchCounters::Finish(const std::vector<record::Device>& devices) const {
  Workload workload = results_.ToWorkload(file_name_, {});
  for (Device& device : workload.devices) {
    const auto listed = std::ranges::find(devices, device.id, &record::Device::id);
    if (listed != devices.end()) device = native::FromRecord(*listed);
  }
  for (Note& note : workload.notes) {
    if (note.code != "no_durations") continue;
    note.message =
        "Durations and rates are unknown, as torch.profiler makes up the times of counted "
        "kernels: add gpu__time_duration.sum to profiler_metrics.";
  }
  return workload;
}

}  // namespace ridge
