#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "core/recorder.hpp"
#include "core/tracer.hpp"
#include "cuda/api/api.hpp"
#include "record/api_names.hpp"

namespace ridge::collector::cuda {

// While it lives, the calls of this thread are Ridge's and not the program's.
struct OwnCalls {
  static inline thread_local int depth = 0;
  OwnCalls() { ++depth; }
  ~OwnCalls() { --depth; }
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
};

// The call of the program's that an activity record comes from.
struct Origin {
  int64_t begin_ns = 0;
  uint32_t correlation = 0;
  uint32_t thread = 0;  // As in an Event.
  uint32_t stack = 0;
  uint32_t site = 0;
  bool queues_work = false;
};

// Puts the program's calls of the runtime and the driver on its threads' tracks. A call that
// another one makes is left out. Any thread may use it.
class CallTrace {
 public:
  // `recorder` is null unless this is a profile.
  CallTrace(Tracer& tracer, Recorder* recorder) : tracer_(tracer), recorder_(recorder) {}

  // Enables the callbacks that it needs. It ignores the others.
  void Listen(const Cupti& cupti, CUpti_SubscriberHandle subscriber);
  void OnEntry(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data);
  void OnExit(CUpti_CallbackDomain domain, CUpti_CallbackId id, uint32_t correlation);

  // A trace knows the calls that queue work or allocate, if it hears any. A profile knows all but
  // the launches of single kernels, which its Profiler describes. Neither knows work queued during
  // a pause.
  std::optional<Origin> OriginOf(uint32_t correlation);

  // Of the program's call that this thread is in.
  static uint32_t SiteOfThisCall();

 private:
  struct Function {
    record::ApiRole role;
    bool is_origin = false;
    bool begins_capture = false;
    std::optional<size_t> kernel_parameter;  // Which of its first pointers names the kernel.
    std::atomic<uint32_t> name = 0;          // Most are never called.
  };

  void Listen(const Cupti& cupti, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain);
  Function& FunctionOf(CUpti_CallbackDomain domain, CUpti_CallbackId id);
  // The same for launches of one kernel; 0 for other calls.
  static uint64_t KernelKey(const Function& function, const CUpti_CallbackData& data);
  void Remember(Origin origin);

  Tracer& tracer_;
  Recorder* const recorder_;
  const bool shows_calls_ = !tracer_.Settings().without_calls;
  std::vector<Function> functions_{size_t{2} * kMostApiFunctions};

  std::mutex origins_mutex_;
  std::deque<Origin> origins_;  // In order of correlation, which wraps.
};

}  // namespace ridge::collector::cuda
