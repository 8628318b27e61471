#include "roof/nvidia/monitor.hpp"

#include <array>

#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace ridge::roof::nvidia {

Monitor::Monitor(const std::string& uuid, const std::string& pci_address) {
  try {
    Connect(uuid, pci_address);
  } catch (const Error&) {
    // Every answer stays unknown.
  }
}

void Monitor::Connect(const std::string& uuid, const std::string& pci_address) {
  const SharedLibrary library({"libnvidia-ml.so.1"});
  library.Bind("nvmlDeviceGetUtilizationRates", get_utilization_);
  library.Bind("nvmlDeviceGetComputeRunningProcesses_v3", list_processes_);
  if (library.Call("nvmlInit_v2") != 0) return;

  std::array<char, 80> version{};
  if (library.Call("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()}) == 0) {
    driver_version_ = version.data();
  }
  void* found = nullptr;
  if (library.Call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &found) != 0) return;
  device_ = found;
  unsigned limit = 0;
  if (library.Call("nvmlDeviceGetEnforcedPowerLimit", device_, &limit) == 0)
    power_limit_mw_ = limit;
  // A search by UUID may wake every GPU of the machine, so it is left to those that may be split.
  Utilization ignored{};
  if (get_utilization_(device_, &ignored) == 0) return;
  if (library.Call("nvmlDeviceGetHandleByUUID", ("MIG-" + uuid).c_str(), &found) == 0)
    partition_ = found;
}

std::optional<double> Monitor::BusyPercent(bool is_ours) const {
  if (partition_) {
    // A partition reports no load, so any other process on it counts as one.
    constexpr int kListTooShort = 7;
    unsigned processes = 0;
    const int status = list_processes_(partition_, &processes, nullptr);
    if (status != 0 && status != kListTooShort) return std::nullopt;
    return processes > (is_ours ? 1U : 0U) ? 100 : 0;
  }
  Utilization percent{};
  if (!device_ || get_utilization_(device_, &percent) != 0) return std::nullopt;
  return percent.gpu;
}

}  // namespace ridge::roof::nvidia
