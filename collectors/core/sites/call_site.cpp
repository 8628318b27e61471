#include "core/sites/call_site.hpp"

#include <atomic>

#include <pthread.h>

#include "core/sites/learnt_sites.hpp"
#include "core/sites/native_frames.hpp"
#include "core/sites/python_frames.hpp"
#include "core/sites/torch_operators.hpp"

namespace ridge::collector {
namespace {

struct Readers {
  explicit Readers(Tracer& own) : tracer(own) {}

  SiteCache cache;
  Tracer& tracer;
  PythonFrames python{tracer, cache};
  NativeFrames native{tracer, cache};
  TorchOperators operators{tracer, cache, python};
  LearntSites learnt{python, operators};
};

// Never destroyed. A forked child makes its own, as its tracer numbers the stacks anew.
std::atomic<Readers*> the_readers = nullptr;

Readers& ReadersOf(Tracer& tracer) {
  Readers* readers = the_readers;
  if (readers && &readers->tracer == &tracer) return *readers;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, TorchOperators::LeaveToParent);
  auto* const made = new Readers(tracer);
  if (the_readers.compare_exchange_strong(readers, made)) return *made;
  delete made;
  return *readers;
}

}  // namespace

uint32_t CallSite(Tracer& tracer, uint64_t work) {
  if (tracer.Settings().without_contexts) return 0;
  Readers& readers = ReadersOf(tracer);
  readers.operators.Follow();
  const uint32_t site = readers.learnt.Site(work);
  return site != 0 ? site : readers.native.Site();
}

void ExpectNewCallSites(Tracer& tracer) {
  if (!tracer.Settings().without_contexts) ReadersOf(tracer).learnt.Watch();
}

void StopCallSites() { TorchOperators::Stop(); }

}  // namespace ridge::collector
