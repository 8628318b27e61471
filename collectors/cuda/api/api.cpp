#include "cuda/api/api.hpp"

#include <dlfcn.h>

#include "base/error.hpp"
#include "core/counter_bank.hpp"

namespace ridge::collector::cuda {
namespace {

// Remembers the first function that the library lacks.
template <typename Function>
void Resolve(void* library, const char* name, Function& function, const char*& missing) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (!function && !missing) missing = name;
}

// In two steps, so that the name is the versioned one that cuda.h's macros choose.
#define RIDGE_QUOTE(name) #name
#define RIDGE_RESOLVE(name) Resolve(library, RIDGE_QUOTE(name), api.name, missing);

bool ResolveCupti(void* library, Cupti& api) {
  const char* missing = nullptr;
  RIDGE_CUPTI_FUNCTIONS(RIDGE_RESOLVE)
  Dl_info file{};
  if (missing || !dladdr(reinterpret_cast<void*>(api.cuptiSubscribe), &file)) return false;
  api.path = file.dli_fname;
  RIDGE_TIMER_FUNCTIONS(RIDGE_RESOLVE)
  api.has_timer = !missing;
  return true;
}

}  // namespace

Driver Driver::Load() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (!library) throw Error("no NVIDIA driver is installed (libcuda.so.1 was not found)");
  Driver api;
  const char* missing = nullptr;
  RIDGE_DRIVER_FUNCTIONS(RIDGE_RESOLVE)
  if (missing) throw Error("the NVIDIA driver is too old (it lacks {}); Ridge needs 560", missing);
  return api;
}

void Driver::Check(CUresult result, const char* action) const {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  cuGetErrorString(result, &text);
  throw Error("the NVIDIA driver cannot {} ({})", action,
              text ? text : Format("error {}", static_cast<int>(result)));
}

Cupti Cupti::Load(const std::vector<std::string>& candidates) {
  Cupti api;
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
    void* library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library && ResolveCupti(library, api)) return api;
  }
  for (const std::string& candidate : candidates) {
    void* library = dlopen(candidate.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (library && ResolveCupti(library, api)) return api;
    if (library) dlclose(library);
  }
  throw Error(
      "found no CUPTI library of CUDA 12.6 or later that suits the driver; set CUDA_HOME to such a "
      "toolkit, or install the Python package nvidia-cuda-cupti");
}

void Cupti::Check(CUptiResult result, const char* action) const {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_HARDWARE_BUSY) {
    throw CountersBusy(
        "the GPU's counters were held by another process, such as another rank or a monitoring "
        "daemon. Give each process its own GPU, or run `dcgmi profile --pause`");
  }
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
      result == CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES) {
    throw Error(
        "the driver keeps GPU counters for administrators. Run as root (in a container, with "
        "--cap-add SYS_ADMIN), or have the nvidia module loaded with "
        "NVreg_RestrictProfilingToAdminUsers=0");
  }
  const char* text = nullptr;
  cuptiGetResultString(result, &text);
  throw Error("CUPTI cannot {} ({})", action, text ? text : "unknown error");
}

CUpti_SubscriberHandle Cupti::Subscribe(CUpti_CallbackFunc callback, void* data) const {
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult result = cuptiSubscribe(&subscriber, callback, data);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw Error("another profiler is already at work in the program; run it without that one");
  }
  Check(result, "follow the driver's calls");
  return subscriber;
}

void Cupti::Listen(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                   CUpti_CallbackId id) const {
  Check(cuptiEnableCallback(1, subscriber, domain, id), "follow the driver's calls");
}

}  // namespace ridge::collector::cuda
