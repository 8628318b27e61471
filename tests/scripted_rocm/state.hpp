#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "machine.hpp"

// What the scripted machine shares with the SDK's functions, through which a tool sets it up.
namespace scripted {

// The SDK's own numbers.
inline constexpr abi::Status kContextNotFound = 2, kAgentNotFound = 7, kCounterNotFound = 8;
inline constexpr abi::Status kContextConflict = 12, kContextIdNotZero = 13, kAlreadyConfigured = 15;
inline constexpr abi::Status kConfigurationLocked = 16, kIncompatibleAbi = 18,
                             kInvalidArgument = 19;
inline constexpr abi::Status kAstGenerationFailed = 25, kExceedsHardwareLimit = 38;
inline constexpr int kBitsPerDimension = 6, kCounterShift = 48;
inline constexpr abi::Id kFirstAgent = 700;

// By operation.
inline constexpr std::array kHipFunctions = {
    "hipLaunchKernel", "hipGraphLaunch", "hipMemcpyAsync",       "hipMalloc",      "hipHostMalloc",
    "hipHostRegister", "hipFree",        "hipDeviceSynchronize", "hipGetLastError"};

// Days apart from the steady clock, as on a machine that has been suspended.
uint64_t Now();

struct Context {
  std::set<int32_t> hip_operations;
  bool is_active = false;
  std::map<abi::Tracing, std::pair<abi::OnTrace*, void*>> tracers;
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
  abi::Id config = 0;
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
  std::map<abi::Id, Context> contexts;
  std::map<abi::Id, Definition> definitions;
  std::map<abi::Id, std::pair<abi::Id, std::vector<abi::Id>>>
      configs;  // The agent and the counters.
  std::map<std::string, abi::Id> kernels;
  std::vector<Queued> queued;
  std::vector<QueuedCopy> copies;
  uint64_t dispatches = 0;
  uint64_t barrier_after = 0;  // The last dispatch before counting was switched.
  std::set<abi::Id> queues_at_barrier;
  uint64_t idle_from_ns = 0;
};
extern State& state;

// Ends the program with the complaint unless the condition holds.
void Require(bool condition, const char* complaint);

abi::Id Define(const std::string& name, const std::string& event, bool accumulates);

// Starts or stops a context.
abi::Status SetActive(abi::Id id, bool active);

}  // namespace scripted
