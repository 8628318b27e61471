#include "import/traces/torch_counters.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "store/native/record_conversion.hpp"

namespace ridge {
namespace {

std::string CounterName(std::string_view argument) {
  return std::string(argument.find("__") == argument.npos ? "" : argument);
}

}  // namespace

TorchCounters::TorchCounters(std::string file_name)
    : builder_(std::move(file_name), WantedCounters({}, {}), CounterName) {}

void TorchCounters::Add(const FiledEvent& range, int32_t gpu) {
  const DispatchIndex launch = builder_.Add(
      {.kernel = std::string(range.name == "__missing__" ? "(unnamed kernel)" : range.name),
       .id = count_++,
       .duration_ns = ParseNumber(range.Argument("gpu__time_duration.sum")).value_or(kUnknown),
       .gpu_id = gpu});
  for (const auto& [name, text] : range.arguments) {
    if (const std::optional<double> value = ParseNumber(text))
      builder_.SetValue(launch, builder_.Counter(name), *value);
  }
}

Workload TorchCounters::Finish(const std::vector<record::Device>& devices) && {
  Workload workload = std::move(std::move(builder_).Finish(RunBuilder::Runs::kOne)[0].workload);
  // Each launch was replayed for all its counters: nothing is to be estimated from others.
  workload.class_count = 0;
  workload.name.clear();
  workload.devices.clear();
  for (const record::Device& device : devices) {
    if (std::ranges::count(workload.dispatches, device.id, &Dispatch::gpu_id) > 0)
      workload.devices.push_back(native::FromRecord(device));
  }
  if (workload.devices.empty()) workload.devices.push_back(Device::Through(GpuApi::kCuda));
  if (!(workload.dispatches[0].duration_ns > 0)) {
    workload.notes.push_back({"no_durations",
                              "Durations and rates are unknown, as torch.profiler makes up the "
                              "times of counted kernels: add gpu__time_duration.sum to "
                              "profiler_metrics."});
  }
  return workload;
}

}  // namespace ridge
