#include "cli/machine_text.hpp"

#include "base/error.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "collect/cuda_backend.hpp"

namespace ridge {
namespace {

std::string Line(std::string_view subject, std::string_view finding) {
  constexpr size_t kIndent = 30;
  constexpr size_t kWidth = 100;
  return Format("{}{}\n", PadRight(subject, kIndent),
                Join(Wrap(Printable(finding), kWidth - kIndent), "\n" + std::string(kIndent, ' ')));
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
  for (const record::Property& property : device.properties) {
    if (with_specs) text += Line("  " + property.name, property.value);
  }
  return text;
}

std::string CollectingText(bool with_specs) {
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

}  // namespace

std::string MachineText(bool with_specs) {
  std::string text = Line("Analysing recordings", "yes; it needs no GPU");
  try {
    text += CollectingText(with_specs);
  } catch (const Error& error) {
    text += Line("Collecting on NVIDIA GPUs", Format("no: {}.", error.what()));
  }
  return text +
         Line("Collecting on AMD GPUs",
              "not in this version; record with rocprof-compute or rocprofv3, and analyse here.");
}

}  // namespace ridge
