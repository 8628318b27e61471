#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ridge::roof::amd {

// What the amdgpu kernel driver shows of one GPU in sysfs. What it leaves out is unknown.
class Card {
 public:
  Card(std::filesystem::path sysfs, int pci_domain, int pci_bus, int pci_device);

  [[nodiscard]] std::optional<double> BusyPercent() const;
  [[nodiscard]] unsigned PowerLimitW() const;
  [[nodiscard]] std::string Partition() const;  // "SPX NPS1".
  [[nodiscard]] std::string DriverVersion() const;

 private:
  std::filesystem::path sysfs_;
  std::filesystem::path folder_;
};

}  // namespace ridge::roof::amd
