#include "machine.hpp"

#include <algorithm>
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

#include "state.hpp"

namespace scripted {
namespace {

using namespace abi;

constexpr Id kXcc = 1, kShaderEngine = 3, kInstance = 7;

thread_local uint64_t correlation = 0;  // Of the HIP call that the thread is in.

// Work starts 1 us after that before it. Only a HIP call also makes it wait for the real time.
template <typename Work>
void Schedule(Work& work, uint64_t duration_ns) {
  if (correlation != 0 || state.idle_from_ns == 0)
    state.idle_from_ns = std::max(state.idle_from_ns, Now());
  work.start_timestamp = state.idle_from_ns + 1000;
  work.end_timestamp = state.idle_from_ns = work.start_timestamp + duration_ns;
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

}  // namespace

State& state = *new State;

uint64_t Now() {
  using std::chrono::steady_clock;
  return std::chrono::nanoseconds(steady_clock::now().time_since_epoch() + std::chrono::hours(50))
      .count();
}

void Require(bool condition, const char* complaint) {
  if (condition) return;
  std::fprintf(stderr, "scripted SDK: %s\n", complaint);
  std::_Exit(70);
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

}  // namespace scripted
