#include "cuda/activity/call_trace.hpp"

#include <algorithm>
#include <string>

#include "core/ranges.hpp"
#include "core/sites/call_site.hpp"
#include "record/hash.hpp"

namespace ridge::collector::cuda {
namespace {

// More launches than a GPU's queues and CUPTI's buffers hold.
constexpr size_t kMostOrigins = size_t{1} << 17;

struct OpenCall {
  const void* function = nullptr;
  uint32_t correlation = 0;
  int64_t begin_ns = 0;
  bool is_wanted = false;
  uint32_t site = 0;
};
thread_local OpenCall outermost_call;

bool IsEarlier(uint32_t a, uint32_t b) { return static_cast<int32_t>(a - b) < 0; }

}  // namespace

void CallTrace::Listen(const Cupti& cupti, CUpti_SubscriberHandle subscriber) {
  if (shows_calls_) Listen(cupti, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
  // Hearing of a launch only for its thread and ranges would add a third to the cost of tracing it.
  if (shows_calls_ || recorder_ || !tracer_.Settings().ranges.empty())
    Listen(cupti, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
}

void CallTrace::Listen(const Cupti& cupti, CUpti_SubscriberHandle subscriber,
                       CUpti_CallbackDomain domain) {
  for (CUpti_CallbackId id = 1; id < kMostApiFunctions; ++id) {
    const char* symbol = nullptr;
    if (cupti.cuptiGetCallbackName(domain, id, &symbol) != CUPTI_SUCCESS || !symbol) continue;
    const record::ApiRole role = record::RoleOfApiFunction(symbol);
    if (role.is_trivial || !(shows_calls_ || recorder_ || role.queues_work)) continue;
    const bool is_profiled_launch =
        recorder_ && (role.name.find("LaunchKernel") != role.name.npos ||
                      role.name.ends_with("LaunchCooperativeKernel"));
    // A profile hears of it from the driver in any case, and two more callbacks would cost a tenth.
    if (is_profiled_launch && domain == CUPTI_CB_DOMAIN_RUNTIME_API) continue;
    Function& function = FunctionOf(domain, id);
    function.role = role;
    function.begins_capture = role.name.find("BeginCapture") != role.name.npos;
    if (role.name.ends_with("LaunchKernel")) function.kernel_parameter = 0;
    if (role.name.find("LaunchKernelEx") != role.name.npos) function.kernel_parameter = 1;
    function.is_origin = recorder_ ? !is_profiled_launch : role.queues_work || role.allocates;
    cupti.cuptiEnableCallback(1, subscriber, domain, id);
  }
}

CallTrace::Function& CallTrace::FunctionOf(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return functions_.at(2 * id + (domain == CUPTI_CB_DOMAIN_RUNTIME_API));
}

uint64_t CallTrace::KernelKey(const Function& function, const CUpti_CallbackData& data) {
  // cuDNN loads its kernel anew for each shape, and launches it this way.
  if (function.role.name == "cuLaunchKernelEx" && data.symbolName)
    return record::Hash(data.symbolName);
  const auto* const parameters = static_cast<const uint64_t*>(data.functionParams);
  return function.kernel_parameter ? parameters[*function.kernel_parameter] : 0;
}

void CallTrace::OnEntry(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const CUpti_CallbackData& data) {
  const uint32_t correlation = data.correlationId;
  const Function& function = FunctionOf(domain, id);
  if (outermost_call.function || OwnCalls::depth > 0 || function.role.name.empty()) return;
  const bool is_wanted = tracer_.IsRecording();
  const bool queues_work = function.role.queues_work;
  if (function.begins_capture) ExpectNewCallSites(tracer_);
  const uint64_t work = queues_work ? id + KernelKey(function, data) : 0;
  const uint32_t site = is_wanted && function.role.NeedsSite() ? CallSite(tracer_, work) : 0;
  outermost_call = {&function, correlation, Tracer::Now(), is_wanted, site};
  if (function.is_origin && (is_wanted || !queues_work))
    Remember({.begin_ns = outermost_call.begin_ns,
              .correlation = correlation,
              .site = site,
              .queues_work = queues_work});
}

void CallTrace::OnExit(CUpti_CallbackDomain domain, CUpti_CallbackId id, uint32_t correlation) {
  Function& function = FunctionOf(domain, id);
  OpenCall& call = outermost_call;
  if (call.function != &function || call.correlation != correlation || OwnCalls::depth > 0) return;
  call.function = nullptr;
  if (!shows_calls_ || !(call.is_wanted || tracer_.IsRecording())) return;
  const int64_t end_ns = Tracer::Now();
  if (call.site == 0 && end_ns - call.begin_ns >= record::kLongCallNs)
    call.site = CallSite(tracer_);
  if (function.name == 0) function.name = tracer_.Name(function.role.name);
  tracer_.Add({.begin_ns = call.begin_ns,
               .duration_ns = end_ns - call.begin_ns,
               .flow = function.role.queues_work ? correlation : 0,
               .track = tracer_.ThisThread(),
               .name = function.name,
               .kind = function.role.waits ? record::EventKind::kWait : record::EventKind::kCall,
               .site = call.site});
}

uint32_t CallTrace::SiteOfThisCall() { return outermost_call.function ? outermost_call.site : 0; }

void CallTrace::Remember(Origin origin) {
  if (origin.queues_work) {
    const std::vector<std::string> ranges = OpenRanges();
    origin.stack = recorder_ ? recorder_->InternRanges(ranges) : tracer_.Stack(ranges);
    origin.thread = tracer_.ThisThread() + 1;
  }
  const std::lock_guard lock(origins_mutex_);
  if (origins_.size() == kMostOrigins) origins_.pop_front();
  auto place = origins_.end();
  while (place != origins_.begin() && IsEarlier(origin.correlation, place[-1].correlation)) --place;
  origins_.insert(place, origin);
}

std::optional<Origin> CallTrace::OriginOf(uint32_t correlation) {
  const std::lock_guard lock(origins_mutex_);
  const auto found =
      std::ranges::lower_bound(origins_, correlation, IsEarlier, &Origin::correlation);
  if (found == origins_.end() || found->correlation != correlation) return std::nullopt;
  return *found;
}

}  // namespace ridge::collector::cuda
