#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "core/api_names.hpp"
#include "core/tracer.hpp"
#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

// Puts the program's calls of the runtime and the driver on its threads' tracks. A call that
// another one makes is left out. Any thread may use it.
class CallTrace {
 public:
  // Enables the callbacks that it needs.
  CallTrace(const Cupti& cupti, CUpti_SubscriberHandle subscriber, Tracer& tracer);

  void OnCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data,
              bool is_recording);

  // The ranges that a call lay in, as Event::stack.
  uint32_t StackOf(uint32_t correlation);

 private:
  struct Function {
    ApiRole role;
    std::atomic<uint32_t> name = 0;  // Most are never called.
  };

  void Listen(const Cupti& cupti, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain);
  std::vector<Function>& FunctionsOf(CUpti_CallbackDomain domain);
  void RememberRanges(uint32_t correlation);

  Tracer& tracer_;
  const bool shows_calls_;
  std::vector<Function> runtime_functions_;  // By callback id.
  std::vector<Function> driver_functions_;

  std::mutex stacks_mutex_;
  std::map<uint32_t, uint32_t> recent_stacks_;
};

}  // namespace ridge::collector::cuda
