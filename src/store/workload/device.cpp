#include "store/workload/device.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {

std::string_view Name(Vendor vendor) {
  constexpr std::array<std::string_view, 3> kNames{"amd", "nvidia", "vulkan"};
  return kNames[static_cast<size_t>(vendor)];
}

const std::string* Device::Find(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &Property::name);
  return found == properties.end() ? nullptr : &found->value;
}

std::optional<double> Device::Fact(std::string_view name) const {
  const std::string* text = Find(name);
  const std::optional<double> value = text ? ParseNumber(*text) : std::nullopt;
  return value > 0 ? value : std::nullopt;
}

void Device::Set(std::string_view name, std::string value) {
  const auto found = std::ranges::find(properties, name, &Property::name);
  if (found == properties.end()) {
    properties.push_back({std::string(name), std::move(value)});
  } else {
    found->value = std::move(value);
  }
}

void Device::SetFact(std::string_view name, double value) { Set(name, Format("{:.15g}", value)); }

}  // namespace ridge
