// The collector's life in the program's process. ROCm's runtimes load the SDK when they find
// rocprofiler_configure there, and the SDK starts and ends its tools.

#include <dlfcn.h>
#include <unistd.h>

#include "core/guest.hpp"
#include "rocm/collector.hpp"

namespace ridge::collector::rocm {
namespace {

int Initialize(void (* /*finalize*/)(abi::ClientId), void* sdk_file) {
  Tracer& tracer = *Tracer::Get();
  try {
    Host(*new Collector(tracer, static_cast<const char*>(sdk_file)));
  } catch (const std::exception& error) {
    const std::string cause = Format("{}. Ridge needs ROCm 7.0 or later", error.what());
    // A trace still has the CPU's side.
    tracer.Settings().profiles
        ? tracer.Status().ReportProblem(Format("cannot record process {}: {}", getpid(), cause))
        : tracer.AddNote("hip_not_traced", Format("HIP was not traced: {}.", cause));
    return -1;
  }
  return 0;
}

void Finalize(void* /*tool_data*/) { FinishGuest(Departure::kProcessExits); }

}  // namespace

extern "C" [[gnu::visibility("default")]] abi::ConfigureResult* rocprofiler_configure(
    uint32_t /*version*/, const char* /*runtime_version*/, uint32_t /*priority*/,
    abi::ClientId* client) {
  // The program may bring its own copy of the SDK, and the one that calls is the one to use.
  Dl_info caller{};
  if (!Tracer::Get() || !dladdr(__builtin_return_address(0), &caller)) return nullptr;
  client->name = "ridge";
  static abi::ConfigureResult result{sizeof result, Initialize, Finalize,
                                     const_cast<char*>(caller.dli_fname)};
  return &result;
}

}  // namespace ridge::collector::rocm
