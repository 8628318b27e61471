#include "store/workload/device.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

struct Names {
  std::string_view name;
  std::string_view title;
  uint32_t pci_id = 0;
};

constexpr auto kMakers = std::to_array<Names>({{"", ""},
                                               {"amd", "AMD", 0x1002},
                                               {"nvidia", "NVIDIA", 0x10de},
                                               {"intel", "Intel", 0x8086},
                                               {"arm", "Arm", 0x13b5},
                                               {"qualcomm", "Qualcomm", 0x5143}});
constexpr auto kApis =
    std::to_array<Names>({{"", ""}, {"rocm", "ROCm"}, {"cuda", "CUDA"}, {"vulkan", "Vulkan"}});

Maker FindMaker(auto matches) {
  const auto found = std::find_if(kMakers.begin() + 1, kMakers.end(), matches);
  return found == kMakers.end() ? Maker::kUnknown : static_cast<Maker>(found - kMakers.begin());
}

}  // namespace

std::string_view Name(Maker maker) { return kMakers[static_cast<size_t>(maker)].name; }
std::string_view Title(Maker maker) { return kMakers[static_cast<size_t>(maker)].title; }
std::string_view Name(GpuApi api) { return kApis[static_cast<size_t>(api)].name; }
std::string_view Title(GpuApi api) { return kApis[static_cast<size_t>(api)].title; }
uint32_t PciIdOf(Maker maker) { return kMakers[static_cast<size_t>(maker)].pci_id; }

Maker MakerOfPciId(uint32_t id) {
  return FindMaker([&](const Names& maker) { return maker.pci_id == id; });
}

Maker MakerOfProduct(std::string_view product) {
  return FindMaker([&](const Names& maker) { return product.starts_with(maker.title); });
}

Device Device::Through(GpuApi api, std::string arch) {
  Device device{.api = api, .arch = std::move(arch)};
  if (api == GpuApi::kRocm) device.maker = Maker::kAmd;
  if (api == GpuApi::kCuda) device.maker = Maker::kNvidia;
  return device;
}

Device Device::OfVendor(std::string_view vendor) {
  for (const GpuApi api : {GpuApi::kRocm, GpuApi::kCuda, GpuApi::kVulkan}) {
    if (Device device = Through(api); device.Vendor() == vendor) return device;
  }
  return {};
}

std::string_view Device::Vendor() const { return api == GpuApi::kVulkan ? Name(api) : Name(maker); }

std::string_view Device::Word(std::string_view term) const {
  const auto found = words.find(term);
  return found == words.end() ? term : found->second;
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
