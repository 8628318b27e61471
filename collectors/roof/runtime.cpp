#include "roof/runtime.hpp"

#include "base/error.hpp"

namespace ridge::roof {

Runtime::Runtime(const SharedLibrary& library, bool is_hip) {
  const auto bind = [&](auto& function, const char* cuda_name, const char* hip_name) {
    library.Bind(is_hip ? hip_name : cuda_name, function);
  };
  bind(init, "cuInit", "hipInit");
  bind(count_devices, "cuDeviceGetCount", "hipGetDeviceCount");
  bind(get_memory, "cuMemGetInfo_v2", "hipMemGetInfo");
  bind(allocate, "cuMemAlloc_v2", "hipMalloc");
  bind(free, "cuMemFree_v2", "hipFree");
  bind(fill, "cuMemsetD8_v2", "hipMemsetD8");
  bind(load_module, "cuModuleLoadData", "hipModuleLoadData");
  bind(unload_module, "cuModuleUnload", "hipModuleUnload");
  bind(get_function, "cuModuleGetFunction", "hipModuleGetFunction");
  bind(get_occupancy, "cuOccupancyMaxActiveBlocksPerMultiprocessor",
       "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor");
  bind(launch, "cuLaunchKernel", "hipModuleLaunchKernel");
  bind(create_event, "cuEventCreate", "hipEventCreateWithFlags");
  bind(destroy_event, "cuEventDestroy_v2", "hipEventDestroy");
  bind(record_event, "cuEventRecord", "hipEventRecord");
  bind(await_event, "cuEventSynchronize", "hipEventSynchronize");
  bind(get_elapsed, "cuEventElapsedTime", "hipEventElapsedTime");

  if (is_hip) {
    const char* (*text_of)(int) = nullptr;
    library.Bind("hipGetErrorString", text_of);
    explain = text_of;
  } else {
    int (*get_text)(int, const char**) = nullptr;
    library.Bind("cuGetErrorString", get_text);
    explain = [get_text](int status) {
      const char* text = nullptr;
      return get_text(status, &text) == 0 ? text : Format("error {}", status);
    };
  }
}

void Runtime::Check(int status, const char* action) const {
  if (status != 0) throw Error("the driver cannot {} ({})", action, explain(status));
}

}  // namespace ridge::roof
