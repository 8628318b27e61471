// The driver starts the guest from within cuInit.

#include <atomic>

#include <unistd.h>

#include "base/format.hpp"
#include "core/background.hpp"
#include "cuda/guest.hpp"

namespace ridge::collector::cuda {
namespace {

void Inject(Tracer& tracer) try {
  const int64_t begin_ns = Tracer::Now();
  const MakingOwnThreads cuptis_too;
  Host(*new CudaGuest(tracer));
  RenewExitHandler();
  if (PreloadHooks* hooks = FindPreloadHooks())
    hooks->before_other_profiler = [] { FinishGuest(Departure::kOtherProfiler); };
  if (tracer.Settings().profiles) tracer.AddDisturbance(begin_ns, Tracer::Now());
} catch (const std::exception& error) {
  if (tracer.Settings().profiles) {
    tracer.Status().ReportProblem(Format("cannot record process {}: {}", getpid(), error.what()));
  } else {
    tracer.AddNote("cuda_not_traced", Format("CUDA was not traced: {}.", error.what()));
  }
}

}  // namespace
}  // namespace ridge::collector::cuda

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static std::atomic_flag started;
  ridge::collector::Tracer* tracer = ridge::collector::Tracer::Get();
  if (tracer && !started.test_and_set()) ridge::collector::cuda::Inject(*tracer);
  return 1;
}
