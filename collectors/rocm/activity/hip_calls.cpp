#include "rocm/activity/hip_calls.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/sites/call_site.hpp"

namespace ridge::collector::rocm {
namespace {

// What the call that a thread is in asks for. Addresses are 0 where it is not known to copy.
struct Request {
  uint64_t destination = 0;
  uint64_t source = 0;
  bool runs_graph = false;
};
thread_local Request request;

std::vector<int32_t> OperationsOf(const Sdk& sdk) {
  std::vector<int32_t> operations;
  const auto keep = [](abi::Tracing, int32_t operation, void* list) {
    static_cast<std::vector<int32_t>*>(list)->push_back(operation);
    return 0;
  };
  sdk.Check(
      sdk.iterate_callback_tracing_kind_operations(abi::Tracing::kHipRuntime, keep, &operations),
      "list HIP's functions");
  return operations;
}

}  // namespace

HipCalls::HipCalls(const Sdk& sdk, Tracer& tracer)
    : tracer_(tracer), shows_calls_(!tracer.Settings().without_calls) {
  for (const int32_t operation : OperationsOf(sdk)) {
    const char* symbol = nullptr;
    sdk.query_callback_tracing_kind_operation_name(abi::Tracing::kHipRuntime, operation, &symbol,
                                                   nullptr);
    const record::ApiRole role = record::RoleOfApiFunction(symbol ? symbol : "");
    const Effect effect = EffectOf(role.name);
    if (effect != Effect::kNone || (shows_calls_ && !role.is_trivial)) {
      functions_[operation] = {role, effect};
    }
  }
}

HipCalls::Effect HipCalls::EffectOf(std::string_view name) {
  const auto is = [name](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  if (is({"hipMemcpy", "hipMemcpyAsync", "hipMemcpyWithStream", "hipMemcpyHtoD",
          "hipMemcpyHtoDAsync", "hipMemcpyDtoH", "hipMemcpyDtoHAsync", "hipMemcpyToSymbol",
          "hipMemcpyToSymbolAsync", "hipMemcpyFromSymbol", "hipMemcpyFromSymbolAsync"})) {
    return Effect::kCopies;
  }
  if (is({"hipMemcpy2D", "hipMemcpy2DAsync"})) return Effect::kCopiesRows;
  if (is({"hipHostRegister"})) return Effect::kPins;
  if (is({"hipMallocManaged"})) return Effect::kManages;
  if (is({"hipHostUnregister", "hipFree"})) return Effect::kUnpins;
  return is({"hipGraphLaunch"}) ? Effect::kRunsGraph : Effect::kNone;
}

std::vector<int32_t> HipCalls::Operations() const {
  std::vector<int32_t> operations;
  operations.reserve(functions_.size());
  for (const auto& [operation, function] : functions_) operations.push_back(operation);
  return operations;
}

void HipCalls::OnCall(const abi::TracingRecord& record, uint64_t& begin_ns) {
  const Function& function = functions_.at(record.operation);
  const auto& call = *static_cast<const abi::HipCall*>(record.payload);
  if (record.phase == abi::Phase::kEnter) {
    Enter(function.effect, call);
    begin_ns = Tracer::Now();
    return;
  }
  const int64_t end_ns = Tracer::Now();
  Leave(function.effect, call);
  if (!shows_calls_) return;
  // The work that a call queues has its own.
  const bool needs_site =
      !function.role.queues_work &&
      (function.role.NeedsSite() || end_ns - static_cast<int64_t>(begin_ns) >= record::kLongCallNs);
  tracer_.Add({.begin_ns = static_cast<int64_t>(begin_ns),
               .duration_ns = end_ns - static_cast<int64_t>(begin_ns),
               .flow = function.role.queues_work ? record.correlation_id.internal : 0,
               .track = tracer_.ThisThread(),
               .name = tracer_.Name(function.role.name),
               .kind = function.role.waits ? record::EventKind::kWait : record::EventKind::kCall,
               .site = needs_site && tracer_.IsRecording() ? CallSite(tracer_) : 0});
}

void HipCalls::Enter(Effect effect, const abi::HipCall& call) {
  if (effect == Effect::kCopies) request = {call.args.words[0], call.args.words[1]};
  if (effect == Effect::kCopiesRows) request = {call.args.words[0], call.args.words[2]};
  if (effect == Effect::kRunsGraph) request = {.runs_graph = true};
  if (effect == Effect::kUnpins) RemovePinned(call.args.words[0]);
}

void HipCalls::Leave(Effect effect, const abi::HipCall& call) {
  request = {};
  if (effect == Effect::kPins) AddPinned(call.args.words[0], call.args.words[1]);
  if (effect == Effect::kManages && call.args.result)
    AddPinned(*call.args.result, call.args.words[1]);
}

void HipCalls::AddPinned(uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(pinned_mutex_);
  pinned_[address] = bytes;
}

void HipCalls::RemovePinned(uint64_t address) {
  const std::lock_guard lock(pinned_mutex_);
  pinned_.erase(address);
}

bool HipCalls::IsPageable(uint64_t address) {
  if (address == 0) return false;
  const std::lock_guard lock(pinned_mutex_);
  const auto next = pinned_.upper_bound(address);
  return next == pinned_.begin() || address - std::prev(next)->first >= std::prev(next)->second;
}

uint8_t HipCalls::KernelFlags() { return request.runs_graph ? record::kGraphNode : 0; }

uint8_t HipCalls::CopyFlags(bool from_host, bool to_host) {
  const bool is_pageable =
      (from_host && IsPageable(request.source)) || (to_host && IsPageable(request.destination));
  return KernelFlags() | (is_pageable ? record::kPageable : 0);
}

}  // namespace ridge::collector::rocm
