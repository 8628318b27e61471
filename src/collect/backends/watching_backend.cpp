#include "collect/backends/watching_backend.hpp"

#include "base/error.hpp"
#include "collect/backends/cuda/cuda_backend.hpp"
#include "collect/backends/rocm/amd_backend.hpp"
#include "collect/backends/rocm/kfd_topology.hpp"
#include "collect/backends/vulkan/vulkan_backend.hpp"

namespace ridge::collect {

WatchingBackend::WatchingBackend(const Catalog& catalog, const std::filesystem::path& program) {
  WatchCuda(program);
  WatchRocm(catalog);
  // Asking loads every driver, which is not worth the time where none can have a GPU.
  if (gpu_model_.empty() && std::filesystem::exists("/dev/dri")) NameModel(ProbeVulkan());
}

void WatchingBackend::NameModel(const record::Probe& machine) {
  if (gpu_model_.empty() && !machine.devices.empty()) gpu_model_ = machine.devices.front().model;
}

void WatchingBackend::WatchCuda(const std::filesystem::path& program) try {
  InjectCudaGuest(injection_);
  if (!HasCudaDriver()) return;
  const CudaBackend cuda(program);
  NameModel(cuda.Machine());
  // Without one, the guest says what is missing, unless the program brings its own.
  machine_.vendor_library = cuda.Machine().vendor_library;
} catch (const Error& error) {
  injection_.notes.push_back({"cuda_not_traced", Format("CUDA is not traced: {}.", error.what())});
}

void WatchingBackend::WatchRocm(const Catalog& catalog) {
  const RocmBackend rocm(FindAmdGpus(catalog), "");
  const record::Probe& machine = rocm.Machine();
  if (machine.devices.empty()) return;
  if (!machine.vendor_library.empty()) {
    rocm.Inject(injection_);
    machine_.devices = machine.devices;
    NameModel(machine);
  } else if (gpu_model_.empty()) {
    // Many processors have a Radeon built in that nobody computes on.
    injection_.notes.push_back(
        {"hip_not_traced", Format("HIP is not traced: {}.", machine.library_problem)});
  }
}

}  // namespace ridge::collect
