#include "cli/record/machine_text.hpp"

#include <cerrno>
#include <cstring>

#include <unistd.h>

#include "base/error.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "collect/backends/backend_choice.hpp"
#include "collect/backends/cuda/cuda_backend.hpp"
#include "collect/backends/rocm/amd_backend.hpp"
#include "collect/backends/rocm/kfd_topology.hpp"
#include "collect/backends/vulkan/vulkan_backend.hpp"
#include "collect/host/perf_events.hpp"
#include "store/native/record_conversion.hpp"
#include "tables/wording/device_text.hpp"

namespace ridge {
namespace {

std::string Line(std::string_view subject, std::string_view finding) {
  constexpr size_t kIndent = 30;
  constexpr size_t kWidth = 100;
  return Format("{}{}\n", PadRight(subject, kIndent),
                Join(Wrap(Printable(finding), kWidth - kIndent), "\n" + std::string(kIndent, ' ')));
}

std::string SpecsText(const record::Device& device) {
  std::string text;
  for (const record::Property& property : device.properties) {
    text += Line("  " + property.name, property.value);
  }
  return text;
}

std::string DeviceText(const record::Probe& machine, size_t index, bool with_specs) {
  const record::Device& device = machine.devices[index];
  const bool has_cupti = !machine.vendor_library.empty();
  std::string text =
      Line(Format("GPU {}", device.id), Format("{} ({})", device.model, device.arch));
  text += Line("  Times and launch statistics", has_cupti ? "yes" : "no: they need CUPTI");
  if (has_cupti) {
    const std::string& problem = machine.counter_problems.at(index);
    text += Line("  Counters", problem.empty() ? "yes" : Format("no: {}.", problem));
  }
  return with_specs ? text + SpecsText(device) : text;
}

std::string NvidiaText(bool with_specs) {
  const collect::CudaBackend backend({}, record::ProbeDepth::kCounters);
  const record::Probe& machine = backend.Machine();
  std::string text =
      Line("CUPTI", machine.vendor_library.empty() ? Format("no: {}.", machine.library_problem)
                                                   : machine.vendor_library);
  if (machine.devices.empty())
    text += Line("NVIDIA GPUs", Format("none: {}.", machine.device_problem));
  for (size_t i = 0; i < machine.devices.size(); ++i) text += DeviceText(machine, i, with_specs);
  return text;
}

std::string AmdCountersText(const Catalog& catalog, const collect::Backend& backend,
                            const record::Device& device) {
  try {
    static_cast<void>(backend.Plan(catalog, device, {}));
    return "yes, going by the architecture; scripts/check-amd tries them";
  } catch (const Error& error) {
    return Format("no: {}.", error.what());
  }
}

std::string AmdText(const Catalog& catalog, bool with_specs) {
  const collect::RocmBackend backend(collect::FindAmdGpus(catalog), "");
  const record::Probe& machine = backend.Machine();
  if (machine.devices.empty()) return Line("AMD GPUs", Format("none: {}.", machine.device_problem));
  const bool has_sdk = !machine.vendor_library.empty();
  std::string text = Line("rocprofiler-sdk", has_sdk ? machine.vendor_library
                                                     : Format("no: {}.", machine.library_problem));
  if (access("/dev/kfd", R_OK | W_OK) != 0) {
    text += Line(
        "Access to /dev/kfd",
        Format("no: {}. Join the group that owns it, or pass it and /dev/dri into the container.",
               std::strerror(errno)));
  }
  for (const record::Device& device : machine.devices) {
    text += Line(Format("GPU {}", device.id), Format("{} ({})", device.model, device.arch));
    text +=
        Line("  Times and launch statistics", has_sdk ? "yes" : "no: they need rocprofiler-sdk");
    if (has_sdk) text += Line("  Counters", AmdCountersText(catalog, backend, device));
    if (with_specs) text += SpecsText(device);
  }
  return text;
}

std::string VulkanText(bool with_specs) {
  const record::Probe machine = collect::ProbeVulkan();
  if (machine.devices.empty()) {
    return Line("Vulkan devices", Format("none: {}. Debian's mesa-vulkan-drivers has one that runs "
                                         "on the CPU.",
                                         machine.device_problem));
  }
  std::string text;
  for (const record::Device& stored : machine.devices) {
    const Device device = native::FromRecord(stored);
    const auto offer = [&](std::string_view subject, const char* property, const char* need) {
      text +=
          Line(subject, *device.Find(property) == "yes" ? "yes" : Format("no: it lacks {}", need));
    };
    text += Line(Format("Vulkan device {}", device.id), *device.Find("product_name"));
    offer("  Times", "has_timestamps", "timestamps");
    offer("  Invocation counts", "has_invocation_counts", "pipelineStatisticsQuery");
    offer("  Register statistics", "has_register_statistics",
          "VK_KHR_pipeline_executable_properties");
    offer("  Counters", "has_counters", "VK_KHR_performance_query");
    if (with_specs) text += SpecsText(stored);
  }
  return text;
}

std::string CpuSamplingText() {
  constexpr int64_t kPeriodNs = 1'000'000;
  try {
    const collect::PerfEvents trial(kPeriodNs);
    return Line("CPU samples in traces", "yes");
  } catch (const Error& error) {
    return Line("CPU samples in traces", Format("no: {}.", error.what()));
  }
}

}  // namespace

std::string MachineText(const Catalog& catalog, bool with_specs) {
  std::string text = Line("Analysing recordings", "yes; it needs no GPU");
  try {
    if (!collect::CollectsOnAmd(catalog)) text += NvidiaText(with_specs);
  } catch (const Error& error) {
    text += Line("Collecting on NVIDIA GPUs", Format("no: {}.", error.what()));
  }
  return text + AmdText(catalog, with_specs) + VulkanText(with_specs) + CpuSamplingText();
}

}  // namespace ridge
