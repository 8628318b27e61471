#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>
#include <utility>

#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include "machine.hpp"

namespace scripted {
namespace {

using namespace abi;

// The SDK's own numbers.
constexpr Status kContextNotFound = 2, kAgentNotFound = 7, kCounterNotFound = 8;
constexpr Status kContextConflict = 12, kContextIdNotZero = 13, kAlreadyConfigured = 15;
constexpr Status kConfigurationLocked = 16, kIncompatibleAbi = 18, kInvalidArgument = 19;
constexpr Status kAstGenerationFailed = 25, kExceedsHardwareLimit = 38;
constexpr Id kXcc = 1, kShaderEngine = 3, kInstance = 7;
constexpr int kBitsPerDimension = 6, kCounterShift = 48;
constexpr Id kFirstAgent = 700;

// By operation.
constexpr std::array kHipFunctions = {"hipLaunchKernel", "hipGraphLaunch",       "hipMemcpyAsync",
                                      "hipMalloc",       "hipHostMalloc",        "hipHostRegister",
                                      "hipFree",         "hipDeviceSynchronize", "hipGetLastError"};

thread_local uint64_t correlation = 0;  // Of the HIP call that the thread is in.

// Days apart from the steady clock, as on a machine that has been suspended.
uint64_t Now() {
  using std::chrono::steady_clock;
  return std::chrono::nanoseconds(steady_clock::now().time_since_epoch() + std::chrono::hours(50))
      .count();
}

struct Context {
  std::set<int32_t> hip_operations;
  bool is_active = false;
  std::map<Tracing, std::pair<abi::OnTrace*, void*>> tracers;
  std::pair<abi::OnRequest*, void*> request;
  std::pair<abi::OnDispatch*, void*> dispatch;
  std::pair<abi::OnRecords*, void*> records;
};

struct Definition {
  std::string name;
  std::string event;
  bool accumulates = false;
  std::vector<abi::DimensionInfo> dimensions;

  [[nodiscard]] std::string Block() const {
    return event.starts_with("SQ") ? "SQ" : event.substr(0, event.find('_'));
  }
};

struct Queued {
  Launch launch;
  abi::TracedDispatch dispatch;
  Id config = 0;
  bool is_serialised = false;
  uint64_t enqueued_ns = Now();
};

struct QueuedCopy {
  abi::MemoryCopy copy;
  uint64_t user_data = 0;
};

struct State {
  Machine machine;
  bool is_initialising = false;
  bool is_finalised = false;
  bool has_counted = false;
  abi::ConfigureResult* tool = nullptr;
  std::atomic<int> enqueuing = 0;
  std::atomic<int> held_up = 0;  // Threads that the tool keeps from launching.
  std::atomic<size_t> in_flight = 0;
  std::mutex completing;
  std::atomic<uint64_t> calls = 0;

  std::recursive_mutex mutex;
  std::map<Id, Context> contexts;
  std::map<Id, Definition> definitions;
  std::map<Id, std::pair<Id, std::vector<Id>>> configs;  // The agent and the counters.
  std::map<std::string, Id> kernels;
  std::vector<Queued> queued;
  std::vector<QueuedCopy> copies;
  uint64_t dispatches = 0;
  uint64_t barrier_after = 0;  // The last dispatch before counting was switched.
  std::set<Id> queues_at_barrier;
  uint64_t idle_from_ns = 0;
};
State& state = *new State;

void Require(bool condition, const char* complaint) {
  if (condition) return;
  std::fprintf(stderr, "scripted SDK: %s\n", complaint);
  std::_Exit(70);
}

// Work starts 1 us after that before it. Only a HIP call also makes it wait for the real time.
template <typename Work>
void Schedule(Work& work, uint64_t duration_ns) {
  if (correlation != 0 || state.idle_from_ns == 0)
    state.idle_from_ns = std::max(state.idle_from_ns, Now());
  work.start_timestamp = state.idle_from_ns + 1000;
  work.end_timestamp = state.idle_from_ns = work.start_timestamp + duration_ns;
}

Id Define(const std::string& name, const std::string& event, bool accumulates) {
  const Machine& machine = state.machine;
  const Id id = state.definitions.size() + 1;
  Definition& made = state.definitions[id] = {name, event, accumulates};
  const std::string block = made.Block();
  const bool is_per_cu = block == "TA" || block == "TD" || block == "TCP";
  // Chips of one die lack that dimension.
  if (machine.dies > 1) made.dimensions.push_back({"DIMENSION_XCC", machine.dies, kXcc});
  if (is_per_cu || block == "SQ" || block == "SPI") {
    made.dimensions.push_back({"DIMENSION_SHADER_ENGINE", machine.engines_per_die, kShaderEngine});
  }
  const size_t instances = block == "TCC" ? machine.channels_per_die : 1;
  made.dimensions.push_back(
      {"DIMENSION_INSTANCE", is_per_cu ? machine.cus_per_engine : instances, kInstance});
  return id;
}

bool IsGpu(Id agent) {
  return agent > kFirstAgent && agent <= kFirstAgent + state.machine.gpus.size();
}

const Context* ActiveCounting() {
  const std::lock_guard lock(state.mutex);
  for (const auto& [id, context] : state.contexts) {
    if (context.is_active && context.dispatch.first) return &context;
  }
  return nullptr;
}

// A code object whose one function is four bytes of `launch.code`.
std::string ImageOf(const Launch& launch) {
  struct {
    Elf64_Ehdr header;
    std::array<Elf64_Shdr, 4> sections;
    Elf64_Sym symbol;
    std::array<char, 8> text;
  } image{};
  using Image = decltype(image);
  std::memcpy(image.header.e_ident, ELFMAG, SELFMAG);
  image.header.e_ident[EI_CLASS] = ELFCLASS64;
  image.header.e_shoff = offsetof(Image, sections);
  image.header.e_shnum = image.sections.size();
  image.sections[1] = {.sh_type = SHT_DYNSYM,
                       .sh_offset = offsetof(Image, symbol),
                       .sh_size = sizeof image.symbol,
                       .sh_link = 2};
  image.sections[2] = {
      .sh_type = SHT_STRTAB, .sh_offset = sizeof image, .sh_size = launch.kernel.size() + 1};
  image.sections[3] = {
      .sh_type = SHT_PROGBITS, .sh_addr = 0x1000, .sh_offset = offsetof(Image, text), .sh_size = 8};
  image.symbol = {.st_info = STT_FUNC, .st_shndx = 3, .st_value = 0x1004, .st_size = 4};
  image.text.fill(launch.code);
  image.text[0] = static_cast<char>(getpid());  // Not part of the function.
  return std::string(reinterpret_cast<char*>(&image), sizeof image) + launch.kernel + '\0';
}

Id KernelId(const Launch& launch) {
  static std::mutex loading;
  const std::lock_guard lock(loading);
  const auto [entry, is_new] =
      state.kernels.emplace(launch.kernel + std::to_string(launch.gpu), state.kernels.size() + 1);
  const Id id = entry->second;
  if (!is_new) return id;
  const std::string image = ImageOf(launch);
  const std::string name = launch.kernel + ".kd";
  abi::CodeObject object{sizeof object, id, {}, abi::kStorageInMemory, image.data(), image.size()};
  abi::KernelSymbol symbol{sizeof symbol, id,           id,          name.c_str(), {},
                           launch.sgprs,  launch.vgprs, launch.agprs};
  Trace(Tracing::kCodeObject, abi::kCodeObjectLoad, Phase::kEnter, &object);
  Trace(Tracing::kCodeObject, abi::kKernelSymbolRegister, Phase::kEnter, &symbol);
  return id;
}

void AddRecords(const Launch& launch, Id counter, std::vector<abi::CounterRecord>& records) {
  const Definition& definition = state.definitions.at(counter);
  size_t count = 1;
  for (const abi::DimensionInfo& dimension : definition.dimensions)
    count *= dimension.instance_size;
  const auto given =
      launch.counters.find(definition.event + (definition.accumulates ? "_ACCUM" : ""));
  std::vector<double> values(count, launch.work);
  if (given != launch.counters.end()) values = given->second;
  values.resize(std::max(count, values.size()));
  for (size_t i = 0; i < values.size(); ++i) {
    Id id = counter << kCounterShift;
    size_t rest = std::min(i, count - 1);
    for (size_t d = definition.dimensions.size(); d-- > 0;) {
      const abi::DimensionInfo& dimension = definition.dimensions[d];
      const size_t position =
          rest % dimension.instance_size + (i == count && dimension.id == kInstance);
      id |= position << (kBitsPerDimension * (dimension.id - 1));
      rest /= dimension.instance_size;
    }
    records.push_back({id, state.machine.reads_zeros ? 0 : values[i]});
  }
}

void DeliverCounters(const Queued& queued) {
  std::vector<abi::CounterRecord> records;
  std::pair<abi::OnRecords*, void*> receiver;
  {
    const std::lock_guard lock(state.mutex);
    for (const Id counter : state.configs.at(queued.config).second) {
      AddRecords(queued.launch, counter, records);
    }
    for (const auto& [id, context] : state.contexts) {
      if (context.records.first) receiver = context.records;
    }
  }
  std::ranges::reverse(records);
  const abi::TracedDispatch& dispatch = queued.dispatch;
  receiver.first({sizeof(abi::CountedDispatch),
                  {},
                  dispatch.start_timestamp,
                  dispatch.end_timestamp,
                  dispatch.dispatch_info},
                 records.data(), records.size(), 0, receiver.second);
}

// Times and counters come on threads of their own, last first.
void Complete(std::vector<Queued> queued) {
  std::ranges::reverse(queued);
  const std::jthread times([&] {
    for (Queued& one : queued) {
      Trace(Tracing::kKernelDispatch, abi::kDispatchComplete, Phase::kNone, &one.dispatch);
      --state.in_flight;
    }
  });
  const std::jthread counters([&] {
    for (const Queued& one : queued) {
      if (one.config != 0) DeliverCounters(one);
    }
  });
}

// Completes all but the launches that spin, and those behind them in their queues.
void Advance() {
  const std::lock_guard completing(state.completing);
  std::unique_lock lock(state.mutex);
  std::vector<Queued> ended;
  std::set<Id> blocked;
  for (Queued& one : std::exchange(state.queued, {})) {
    if (!one.launch.awaited.empty()) blocked.insert(one.launch.queue);
    (blocked.contains(one.launch.queue) ? state.queued : ended).push_back(std::move(one));
  }
  lock.unlock();
  if (!ended.empty()) Complete(std::move(ended));
}

void RunGpuWhileHeldUp() {
  for (bool was_held_up = false;; usleep(2000)) {
    if (std::exchange(was_held_up, state.held_up > 0) && was_held_up) Advance();
  }
}

// The SDK waits 5 s for each queue.
void Drain() {
  std::thread(Advance).detach();
  for (int i = 0; i < 3000 && state.in_flight > 0; ++i) usleep(1000);
  Require(state.in_flight == 0, "stopping stalls, as it waits for launches that cannot end");
}

// Call it with the mutex, for a launch that is about to join the others.
void CheckOrder(const Queued& later) {
  const auto is_before_barrier = [](const Queued& one) {
    return one.dispatch.dispatch_info.dispatch_id <= state.barrier_after;
  };
  if (!state.queued.empty() && is_before_barrier(state.queued.front())) {
    state.queues_at_barrier.insert(later.launch.queue);
    Require(state.machine.stop_drains || state.queues_at_barrier.size() == 1,
            "a queue waits for a barrier whose signal has been freed");
  }
  for (Queued& one : state.queued) {
    if (one.launch.awaited != later.launch.kernel) continue;
    Require(!one.is_serialised && !is_before_barrier(one),
            "a kernel waits for a later one that waits for it");
    one.launch.awaited.clear();
    one.dispatch.end_timestamp += Now() - one.enqueued_ns;
  }
}

void Finalise() {
  Synchronize();
  state.is_finalised = true;
  for (auto& [id, context] : state.contexts) context.is_active = false;
  if (state.tool) state.tool->finalize(state.tool->tool_data);
}

Status Configure(Id context, auto change) {
  if (!state.is_initialising) return kConfigurationLocked;
  return state.contexts.contains(context) ? change(state.contexts[context]) : kContextNotFound;
}

Status SetActive(Id id, bool active) {
  const bool counts = state.contexts.contains(id) && state.contexts.at(id).dispatch.first;
  if (counts && !active && state.machine.stop_drains) Drain();
  const std::lock_guard lock(state.mutex);
  if (!state.contexts.contains(id)) return kContextNotFound;
  Context& context = state.contexts[id];
  if (active && state.is_finalised) return kConfigurationLocked;
  if (!active && !context.is_active) return kContextNotFound;
  if (counts) {
    if (!state.machine.has_counting) return kContextConflict;
    Require(state.enqueuing == 0, "a launch waits for a barrier that waits for the launch");
    Require(state.has_counted || state.dispatches == 0,
            "a barrier waits for launches whose ends are never reported to it");
    if (!std::exchange(state.has_counted, true)) std::thread(RunGpuWhileHeldUp).detach();
    state.barrier_after = state.dispatches;
    state.queues_at_barrier.clear();
  }
  context.is_active = active;
  return abi::kSuccess;
}

}  // namespace

void Start(const Machine& machine) {
  state.machine = machine;
  for (const std::string& name : machine.counters) Define(name, name, false);
  using Entry = abi::ConfigureResult*(uint32_t, const char*, uint32_t, abi::ClientId*);
  auto* configure = reinterpret_cast<Entry*>(dlsym(RTLD_DEFAULT, "rocprofiler_configure"));
  abi::ClientId client{sizeof client};
  if (configure) state.tool = configure(10000, "1.0.0", 0, &client);
  std::atexit(Finalise);
  if (!state.tool) return;
  Require(state.tool->size == sizeof *state.tool, "the tool's table has the wrong size");
  state.is_initialising = true;
  state.tool->initialize([](abi::ClientId) {}, state.tool->tool_data);
  state.is_initialising = false;
}

void Trace(Tracing kind, int32_t operation, Phase phase, void* payload, uint64_t* user_data) {
  for (const auto& [id, context] : state.contexts) {
    const auto tracer = context.tracers.find(kind);
    if (tracer == context.tracers.end() || !context.is_active) continue;
    if (kind == Tracing::kHipRuntime && !context.hip_operations.contains(operation)) continue;
    uint64_t unkept = 0;
    tracer->second.first({id, 0, {correlation}, kind, operation, phase, payload},
                         user_data ? user_data : &unkept, tracer->second.second);
  }
}

void CallHip(const std::string& name, std::array<uint64_t, 3> arguments,
             const std::function<void()>& body) {
  const auto operation =
      static_cast<int32_t>(std::ranges::find(kHipFunctions, name) - kHipFunctions.begin());
  abi::HipCall call{sizeof call, {arguments}};
  uint64_t user_data = 0;
  correlation = ++state.calls;
  Trace(Tracing::kHipRuntime, operation, Phase::kEnter, &call, &user_data);
  body();
  Trace(Tracing::kHipRuntime, operation, Phase::kExit, &call, &user_data);
  correlation = 0;
}

void Copy(size_t from_agent, size_t to_agent, uint64_t bytes) {
  QueuedCopy queued{{.size = sizeof(abi::MemoryCopy),
                     .dst_agent_id = kFirstAgent + to_agent,
                     .src_agent_id = kFirstAgent + from_agent,
                     .bytes = bytes}};
  Trace(Tracing::kMemoryCopy, 0, Phase::kEnter, &queued.copy, &queued.user_data);
  const std::lock_guard lock(state.mutex);
  Schedule(queued.copy, bytes);
  state.copies.push_back(queued);
}

void Allocate(size_t agent, uint64_t address, uint64_t bytes) {
  abi::MemoryAllocation block{sizeof block, 0, 0, kFirstAgent + agent, 0, bytes};
  Trace(Tracing::kMemoryAllocation, abi::kAllocate, Phase::kEnter, &block);
  block.start_timestamp = block.end_timestamp = Now();
  block.address = address;
  Trace(Tracing::kMemoryAllocation, abi::kAllocate, Phase::kExit, &block);
}

void Free(uint64_t address) {
  constexpr int32_t kFree = 3;
  abi::MemoryAllocation block{.size = sizeof block, .address = address};
  Trace(Tracing::kMemoryAllocation, kFree, Phase::kEnter, &block);
  block.start_timestamp = block.end_timestamp = Now();
  Trace(Tracing::kMemoryAllocation, kFree, Phase::kExit, &block);
}

bool Enqueue(const Launch& launch) {
  const Id kernel = KernelId(launch);
  for (const auto& [id, context] : state.contexts) {
    uint64_t external = 0;
    if (!context.request.first || !context.is_active) continue;
    ++state.held_up;
    context.request.first(0, id, abi::kRequestForKernelDispatch, abi::kDispatchEnqueue, 0,
                          &external, context.request.second);
    --state.held_up;
  }
  ++state.in_flight;
  ++state.enqueuing;
  std::unique_lock lock(state.mutex);
  const abi::DispatchInfo info{.size = offsetof(abi::DispatchInfo, reserved_padding),
                               .agent_id = kFirstAgent + 1 + launch.gpu,
                               .queue_id = launch.queue,
                               .kernel_id = kernel,
                               .dispatch_id = ++state.dispatches,
                               .private_segment_size = launch.scratch_bytes,
                               .group_segment_size = launch.lds_bytes,
                               .workgroup_size = {launch.workgroup_size, 1, 1},
                               .grid_size = {launch.work_items, 1, 1}};
  lock.unlock();
  Queued queued{launch, {sizeof(abi::TracedDispatch), 0, 0, info}};
  Trace(Tracing::kKernelDispatch, abi::kDispatchEnqueue, Phase::kEnter, &queued.dispatch);
  const Context* counting = ActiveCounting();
  if (counting) {
    uint64_t user_data = 0;
    counting->dispatch.first({sizeof(abi::CountedDispatch), {}, 0, 0, info}, &queued.config,
                             &user_data, counting->dispatch.second);
  }
  Require(!counting || !launch.waits_for_peer, "a collective runs alone, and never ends");
  --state.enqueuing;
  Trace(Tracing::kKernelDispatch, abi::kDispatchEnqueue, Phase::kExit, &queued.dispatch);

  lock.lock();
  const auto config = state.configs.find(queued.config);
  Require(queued.config == 0 ||
              (config != state.configs.end() && config->second.first == info.agent_id),
          "the configuration is not one of this GPU's");
  Schedule(queued.dispatch, launch.duration_ns);
  queued.is_serialised = counting != nullptr;
  CheckOrder(queued);
  state.queued.push_back(std::move(queued));
  return counting != nullptr;
}

void Synchronize() {
  std::unique_lock lock(state.mutex);
  std::vector<QueuedCopy> copies = std::exchange(state.copies, {});
  const uint64_t idle_from_ns = state.idle_from_ns;
  lock.unlock();
  while (correlation != 0 && Now() < idle_from_ns) usleep(100);
  Advance();
  const std::jthread thread([&] {
    for (QueuedCopy& one : copies)
      Trace(Tracing::kMemoryCopy, 0, Phase::kExit, &one.copy, &one.user_data);
  });
}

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
