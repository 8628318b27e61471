#include "cuda/activity/call_trace.hpp"

#include <string>

#include "core/ranges.hpp"

namespace ridge::collector::cuda {
namespace {

// More launches than a GPU's queues and CUPTI's buffers hold.
constexpr size_t kMostStacks = size_t{1} << 17;

struct OpenCall {
  const void* function = nullptr;
  uint32_t correlation = 0;
  int64_t begin_ns = 0;
  bool is_wanted = false;
};
thread_local OpenCall outermost_call;

}  // namespace

CallTrace::CallTrace(const Cupti& cupti, CUpti_SubscriberHandle subscriber, Tracer& tracer)
    : tracer_(tracer),
      shows_calls_(!tracer.Settings().without_calls),
      runtime_functions_(kMostApiFunctions),
      driver_functions_(kMostApiFunctions) {
  if (shows_calls_) Listen(cupti, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
  // Hearing of a launch only for its ranges would add a third to the cost of tracing it.
  if (shows_calls_ || !tracer.Settings().ranges.empty())
    Listen(cupti, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
}

void CallTrace::Listen(const Cupti& cupti, CUpti_SubscriberHandle subscriber,
                       CUpti_CallbackDomain domain) {
  for (CUpti_CallbackId id = 1; id < kMostApiFunctions; ++id) {
    const char* symbol = nullptr;
    if (cupti.cuptiGetCallbackName(domain, id, &symbol) != CUPTI_SUCCESS || !symbol) continue;
    const ApiRole role = RoleOfApiFunction(symbol);
    if (role.is_trivial || !(shows_calls_ || role.queues_work)) continue;
    FunctionsOf(domain)[id].role = role;
    cupti.cuptiEnableCallback(1, subscriber, domain, id);
  }
}

std::vector<CallTrace::Function>& CallTrace::FunctionsOf(CUpti_CallbackDomain domain) {
  return domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime_functions_ : driver_functions_;
}

void CallTrace::OnCall(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const CUpti_CallbackData& data, bool is_recording) {
  Function& function = FunctionsOf(domain).at(id);
  OpenCall& call = outermost_call;
  if (data.callbackSite == CUPTI_API_ENTER) {
    if (call.function) return;
    if (is_recording && function.role.queues_work) RememberRanges(data.correlationId);
    if (shows_calls_) call = {&function, data.correlationId, Tracer::Now(), is_recording};
    return;
  }
  if (call.function != &function || call.correlation != data.correlationId) return;
  call.function = nullptr;
  if (!call.is_wanted && !is_recording) return;
  const int64_t end_ns = Tracer::Now();
  if (function.name == 0) function.name = tracer_.Name(function.role.name);
  tracer_.Add({.begin_ns = call.begin_ns,
               .duration_ns = end_ns - call.begin_ns,
               .flow = function.role.queues_work ? call.correlation : 0,
               .track = tracer_.ThisThread(),
               .name = function.name,
               .kind = function.role.waits ? record::EventKind::kWait : record::EventKind::kCall});
}

void CallTrace::RememberRanges(uint32_t correlation) {
  const std::vector<std::string> ranges = OpenRanges();
  if (ranges.empty()) return;
  const uint32_t stack = tracer_.Stack(ranges);
  const std::lock_guard lock(stacks_mutex_);
  if (recent_stacks_.size() == kMostStacks) {
    // The next one going round is the oldest, as correlations wrap.
    const auto oldest = recent_stacks_.upper_bound(correlation + kMostStacks);
    recent_stacks_.erase(oldest == recent_stacks_.end() ? recent_stacks_.begin() : oldest);
  }
  recent_stacks_.insert_or_assign(recent_stacks_.end(), correlation, stack);
}

uint32_t CallTrace::StackOf(uint32_t correlation) {
  const std::lock_guard lock(stacks_mutex_);
  const auto found = recent_stacks_.find(correlation);
  return found == recent_stacks_.end() ? 0 : found->second;
}

}  // namespace ridge::collector::cuda
