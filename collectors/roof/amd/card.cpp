#include "roof/amd/card.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace ridge::roof::amd {
namespace fs = std::filesystem;
namespace {

std::string ValueOrEmpty(const fs::path& file) {
  try {
    return std::string(Trim(ReadSmallFile(file)));
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

// The partitions of a GPU have other function numbers, but only function 0 is in sysfs.
Card::Card(fs::path sysfs, int pci_domain, int pci_bus, int pci_device)
    : sysfs_(std::move(sysfs)),
      folder_(sysfs_ /
              Format("bus/pci/devices/{:04x}:{:02x}:{:02x}.0", pci_domain, pci_bus, pci_device)) {}

std::optional<double> Card::BusyPercent() const {
  return ParseNumber(ValueOrEmpty(folder_ / "gpu_busy_percent"));
}

unsigned Card::PowerLimitW() const {
  std::error_code absent;
  for (const fs::directory_entry& monitor : fs::directory_iterator(folder_ / "hwmon", absent)) {
    const auto microwatts = ParseInteger(ValueOrEmpty(monitor.path() / "power1_cap"));
    if (microwatts) return *microwatts / 1'000'000;
  }
  return 0;
}

std::string Card::Partition() const {
  return std::string(Trim(Format("{} {}", ValueOrEmpty(folder_ / "current_compute_partition"),
                                 ValueOrEmpty(folder_ / "current_memory_partition"))));
}

std::string Card::DriverVersion() const { return ValueOrEmpty(sysfs_ / "module/amdgpu/version"); }

}  // namespace ridge::roof::amd
