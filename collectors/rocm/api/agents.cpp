#include "rocm/api/agents.hpp"

#include <algorithm>
#include <span>

namespace ridge::collector::rocm {
namespace {

std::vector<const abi::Agent*> AgentsOf(const Sdk& sdk) {
  std::vector<const abi::Agent*> agents;
  const auto keep = [](int, const void** found, size_t count, void* list) {
    for (const void* agent : std::span(found, count)) {
      static_cast<decltype(agents)*>(list)->push_back(static_cast<const abi::Agent*>(agent));
    }
    return abi::kSuccess;
  };
  sdk.Check(sdk.query_available_agents(abi::kAgentVersion0, keep, sizeof(abi::Agent), &agents),
            "list the GPUs");
  return agents;
}

bool IsNode(const record::Device& device, uint32_t node) {
  return std::ranges::any_of(device.properties, [&](const record::Property& property) {
    return property.name == "kfd_node" && property.value == std::to_string(node);
  });
}

}  // namespace

std::vector<GpuAgent> FindGpus(const Sdk& sdk, const std::vector<record::Device>& known) {
  std::vector<GpuAgent> gpus;
  auto next_number = static_cast<int32_t>(known.size());
  for (const abi::Agent* agent : AgentsOf(sdk)) {
    const std::string_view arch = agent->name ? agent->name : "";
    if (!arch.starts_with("gfx")) continue;
    auto found =
        std::ranges::find_if(known, [&](auto& gpu) { return IsNode(gpu, agent->node_id); });
    // The program may make GPUs visible that the launcher did not see. A twin describes them.
    const bool is_known = found != known.end();
    if (!is_known) found = std::ranges::find(known, arch, &record::Device::arch);
    record::Device device =
        found != known.end() ? *found : record::Device{.vendor = "amd", .arch = std::string(arch)};
    if (!is_known) device.id = next_number++;
    gpus.push_back({*agent, std::move(device)});
  }
  return gpus;
}

}  // namespace ridge::collector::rocm
