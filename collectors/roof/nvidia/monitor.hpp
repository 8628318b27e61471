#pragma once

#include <optional>
#include <string>

namespace ridge::roof::nvidia {

// What only NVML, the library behind nvidia-smi, knows about a GPU. A container may lack it, and
// then nothing is known.
class Monitor {
 public:
  // `uuid` is that of the GPU or of its MIG partition, without a prefix.
  Monitor(const std::string& uuid, const std::string& pci_address);

  [[nodiscard]] const std::string& DriverVersion() const { return driver_version_; }
  [[nodiscard]] unsigned PowerLimitW() const { return power_limit_mw_ / 1000; }
  [[nodiscard]] bool IsPartition() const { return partition_ != nullptr; }
  // `is_ours`: this process is among the GPU's users.
  [[nodiscard]] std::optional<double> BusyPercent(bool is_ours) const;

 private:
  struct Utilization {
    unsigned gpu;
    unsigned memory;
  };

  void Connect(const std::string& uuid, const std::string& pci_address);

  int (*get_utilization_)(void* device, Utilization* percent) = nullptr;
  int (*list_processes_)(void* device, unsigned* count, void* processes) = nullptr;
  void* device_ = nullptr;
  void* partition_ = nullptr;
  std::string driver_version_;
  unsigned power_limit_mw_ = 0;
};

}  // namespace ridge::roof::nvidia
