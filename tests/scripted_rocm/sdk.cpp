// The functions of rocprofiler-sdk that a tool calls.

#include <string_view>
#include <type_traits>

#include "state.hpp"

namespace scripted {
namespace {

using namespace abi;

bool IsGpu(Id agent) {
  return agent > kFirstAgent && agent <= kFirstAgent + state.machine.gpus.size();
}

Status Configure(Id context, auto change) {
  if (!state.is_initialising) return kConfigurationLocked;
  return state.contexts.contains(context) ? change(state.contexts[context]) : kContextNotFound;
}

}  // namespace

extern "C" {

const char* rocprofiler_get_status_string(Status status) {
  return status == kExceedsHardwareLimit ? "Request exceeds the capabilities of the hardware"
                                         : "Error";
}

Status rocprofiler_get_timestamp(uint64_t* time_ns) {
  *time_ns = Now();
  return abi::kSuccess;
}

Status rocprofiler_query_available_agents(int version, abi::OnAgents* callback, size_t size,
                                          void* data) {
  if (version != abi::kAgentVersion0) return kInvalidArgument;
  if (size > sizeof(abi::Agent)) return kIncompatibleAbi;
  static std::map<uint32_t, abi::Agent> agents;
  std::vector<const void*> pointers;
  for (uint32_t node = 0; node <= state.machine.gpus.size(); ++node) {
    const char* name = node == 0 ? "AMD EPYC" : state.machine.gpus[node - 1].c_str();
    agents[node] = {.size = sizeof(abi::Agent),
                    .id = kFirstAgent + node,
                    .location_id = node << 8,
                    .name = name,
                    .node_id = node};
    pointers.push_back(&agents[node]);
  }
  return callback(version, pointers.data(), pointers.size(), data);
}

Status rocprofiler_create_context(Id* id) {
  if (*id != 0) return kContextIdNotZero;
  if (!state.is_initialising) return kConfigurationLocked;
  *id = 40 + state.contexts.size();
  state.contexts[*id];
  return abi::kSuccess;
}

Status rocprofiler_start_context(Id id) { return SetActive(id, true); }
Status rocprofiler_stop_context(Id id) { return SetActive(id, false); }

Status rocprofiler_configure_callback_tracing_service(Id id, Tracing kind,
                                                      const int32_t* operations, size_t count,
                                                      abi::OnTrace* callback, void* data) {
  Require((count > 0) == (kind == Tracing::kHipRuntime),
          "this choice of operations is not scripted");
  return Configure(id, [&](Context& context) {
    context.hip_operations.insert(operations, operations + count);
    return context.tracers.try_emplace(kind, callback, data).second ? abi::kSuccess
                                                                    : kAlreadyConfigured;
  });
}

Status rocprofiler_iterate_callback_tracing_kind_operations(Tracing kind,
                                                            abi::OnOperation* callback,
                                                            void* data) {
  for (int32_t operation = 0; operation < std::ssize(kHipFunctions); ++operation)
    callback(kind, operation, data);
  return abi::kSuccess;
}

Status rocprofiler_query_callback_tracing_kind_operation_name(Tracing kind, int32_t operation,
                                                              const char** name,
                                                              uint64_t* /*length*/) {
  Require(kind == Tracing::kHipRuntime, "other names are not scripted");
  *name = kHipFunctions.at(operation);
  return abi::kSuccess;
}

Status rocprofiler_configure_external_correlation_id_request_service(Id id, const int* kinds,
                                                                     size_t count,
                                                                     abi::OnRequest* callback,
                                                                     void* data) {
  Require(count == 1 && *kinds == abi::kRequestForKernelDispatch,
          "other requests are not scripted");
  return Configure(id, [&](Context& context) {
    return std::exchange(context.request, {callback, data}).first ? kAlreadyConfigured
                                                                  : abi::kSuccess;
  });
}

Status rocprofiler_configure_callback_dispatch_counting_service(Id id, abi::OnDispatch* on_dispatch,
                                                                void* dispatch_data,
                                                                abi::OnRecords* on_records,
                                                                void* records_data) {
  return Configure(id, [&](Context& context) {
    context.dispatch = {on_dispatch, dispatch_data};
    context.records = {on_records, records_data};
    return abi::kSuccess;
  });
}

Status rocprofiler_iterate_agent_supported_counters(Id agent, abi::OnCounters* callback,
                                                    void* data) {
  if (!IsGpu(agent)) return kAgentNotFound;
  const std::lock_guard lock(state.mutex);
  std::vector<Id> ids;
  ids.reserve(state.definitions.size());
  for (const auto& [id, definition] : state.definitions) ids.push_back(id);
  return callback(agent, ids.data(), ids.size(), data);
}

Status rocprofiler_query_counter_info(Id id, int version, void* info) {
  const std::lock_guard lock(state.mutex);
  if (!state.definitions.contains(id)) return kCounterNotFound;
  if (version != abi::kCounterInfoVersion0) return kIncompatibleAbi;
  *static_cast<abi::CounterInfo0*>(info) = {id, state.definitions[id].name.c_str()};
  return abi::kSuccess;
}

Status rocprofiler_iterate_counter_dimensions(Id id, abi::OnDimensions* callback, void* data) {
  const std::lock_guard lock(state.mutex);
  if (!state.definitions.contains(id)) return kCounterNotFound;
  const std::vector<abi::DimensionInfo>& dimensions = state.definitions[id].dimensions;
  callback(id, dimensions.data(), dimensions.size(), data);
  return abi::kSuccess;
}

Status rocprofiler_create_counter(const char* name, size_t name_size, const char* formula,
                                  size_t formula_size, const char* /*description*/,
                                  size_t /*description_size*/, Id agent, Id* id) {
  if (!IsGpu(agent)) return kAgentNotFound;
  const std::lock_guard lock(state.mutex);
  for (const auto& [other, definition] : state.definitions) {
    if (definition.name == std::string_view(name, name_size)) return kInvalidArgument;
  }
  constexpr std::string_view kHead = "accumulate(", kTail = ", HIGH_RES)";
  const std::string_view text(formula, formula_size);
  if (!text.starts_with(kHead) || !text.ends_with(kTail)) return kAstGenerationFailed;
  const std::string level(text.substr(kHead.size(), text.size() - kHead.size() - kTail.size()));
  if (!state.machine.counters.contains(level)) return kAstGenerationFailed;
  Require(level.starts_with("SQ"), "only the SQ block accumulates");
  *id = Define({name, name_size}, level, true);
  return abi::kSuccess;
}

Status rocprofiler_create_counter_config(Id agent, Id* counters, size_t count, Id* config) {
  Require(!state.is_initialising, "counters are set up before the runtime is loaded");
  Require(*config == 0, "the new configuration would take in an old one");
  if (!IsGpu(agent)) return kAgentNotFound;
  const std::lock_guard lock(state.mutex);
  std::map<std::string, int> free = {{"SQ", 8},  {"TA", 2},  {"TD", 2},  {"TCP", 4}, {"TCC", 4},
                                     {"CPC", 2}, {"CPF", 2}, {"SPI", 6}, {"GRBM", 2}};
  std::set<std::string> events;
  for (size_t i = 0; i < count; ++i) {
    if (!state.definitions.contains(counters[i])) return kCounterNotFound;
    const Definition& definition = state.definitions[counters[i]];
    Require(events.insert(definition.event).second, "two counters' records would be mixed up");
    if ((free[definition.Block()] -= definition.accumulates ? 2 : 1) < 0 ||
        state.machine.refused.contains(definition.name)) {
      return kExceedsHardwareLimit;
    }
  }
  *config = state.configs.size() + 1;
  state.configs[*config] = {agent, {counters, counters + count}};
  return abi::kSuccess;
}

Status rocprofiler_query_record_counter_id(Id record, Id* counter) {
  *counter = record >> kCounterShift;
  return abi::kSuccess;
}

Status rocprofiler_query_record_dimension_position(Id record, Id dimension, size_t* position) {
  *position = record >> (kBitsPerDimension * (dimension - 1)) & ((1 << kBitsPerDimension) - 1);
  return abi::kSuccess;
}
}

#define CHECK_TYPE(name, type) static_assert(std::is_same_v<decltype(rocprofiler_##name), type>);
RIDGE_ROCPROFILER_FUNCTIONS(CHECK_TYPE)

}  // namespace scripted
