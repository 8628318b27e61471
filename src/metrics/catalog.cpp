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
  lineage.emplace_back(device.Vendor());
  lineage.emplace_back(kAllTargets);
  return lineage;
}

void Catalog::Describe(Device& device) const {
  if (const auto arch = archs.find(device.arch); arch != archs.end() && device.Vendor().empty()) {
    device.maker = Device::OfVendor(arch->second.vendor).maker;
  }
  const Lineage lineage = LineageOf(device);
  for (const auto& [term, word] : words) device.words[term] = word.Or(lineage, term);
}

Device Catalog::DeviceOfArch(std::string_view arch) const {
  const auto found = archs.find(ToLower(arch));
  if (found == archs.end()) {
    std::vector<std::string> known;
    for (const auto& [name, definition] : archs) known.push_back(name);
    throw UsageError("unknown architecture '{}'; choose from {}", arch, Join(known, ", "));
  }
  Device device = Device::OfVendor(found->second.vendor);
  device.arch = found->first;
  Describe(device);
  for (const auto& [name, value] : found->second.facts) device.SetFact(name, value);
  return device;
}

}  // namespace ridge
