#include "metrics/catalog.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {

std::optional<size_t> Specificity(const Targets& targets, const Lineage& lineage) {
  const auto found = std::ranges::find_first_of(lineage, targets);
  if (found == lineage.end()) return std::nullopt;
  return static_cast<size_t>(found - lineage.begin());
}

Lineage Catalog::LineageOf(const Device& device) const {
  Lineage lineage{device.arch};
  if (const auto arch = archs.find(device.arch); arch != archs.end()) {
    lineage.insert(lineage.end(), arch->second.lineage.begin(), arch->second.lineage.end());
  }
  lineage.emplace_back(Name(device.vendor));
  lineage.emplace_back(kAllTargets);
  return lineage;
}

Device Catalog::DeviceOfArch(std::string_view arch) const {
  const auto found = archs.find(ToLower(arch));
  if (found == archs.end()) {
    std::vector<std::string> known;
    for (const auto& [name, definition] : archs) known.push_back(name);
    throw UsageError("unknown architecture '{}'; choose from {}", arch, Join(known, ", "));
  }
  Device device{.vendor = found->second.vendor, .arch = found->first};
  for (const auto& [name, value] : found->second.facts) device.SetFact(name, value);
  return device;
}

}  // namespace ridge
