#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// The part of rocprofiler-sdk's C interface (1.0, ROCm 7.0) that the collector uses, so that it
// builds without ROCm. abi_check.cpp compares all of it with the real headers. Fields keep the
// SDK's names; a struct that the SDK allocates may end early.
namespace ridge::collector::rocm::abi {

// The SDK's ids are structs or unions of one such number, which are passed just like it.
using Id = uint64_t;

using Status = int;
inline constexpr Status kSuccess = 0;

enum class Tracing : int {
  kHipRuntime = 5,
  kMarkerCore = 7,
  kMarkerControl = 8,
  kCodeObject = 10,
  kKernelDispatch = 12,
  kMemoryCopy = 13,
  kRccl = 14,
  kMemoryAllocation = 16,
};
enum class Phase : int { kNone = 0, kEnter = 1, kExit = 2 };  // Also loading and unloading.

// Operations, by kind of tracing.
inline constexpr int32_t kMark = 0, kRangePush = 1, kRangePop = 2, kRangeStart = 3, kRangeStop = 4;
inline constexpr int32_t kProfilerPause = 0, kProfilerResume = 1;
inline constexpr int32_t kCodeObjectLoad = 1, kKernelSymbolRegister = 2;
inline constexpr int32_t kDispatchEnqueue = 1, kDispatchComplete = 2;
inline constexpr int32_t kAllocate = 1, kAllocateVirtual = 2;  // The others free.

inline constexpr int kRequestForKernelDispatch = 11;
inline constexpr int kAgentVersion0 = 1;
inline constexpr int kCounterInfoVersion0 = 1;  // The layout of version 1 differs between releases.
inline constexpr int kStorageInMemory = 2;

struct ClientId {
  size_t size;
  const char* name;
  uint32_t handle;
};

struct ConfigureResult {
  size_t size;
  int (*initialize)(void (*finalize)(ClientId), void* tool_data);
  void (*finalize)(void* tool_data);
  void* tool_data;
};

struct Agent {
  uint64_t size;
  Id id;
  std::array<std::byte, 92> unused;
  uint32_t location_id;
  uint32_t domain;
  std::array<std::byte, 132> also_unused;
  const char* name;
  const char* vendor_name;
  const char* product_name;
  const char* model_name;
  uint32_t node_id;
};

struct Correlation {
  uint64_t internal;  // Of the API call, which the work that it queues shares.
  std::array<uint64_t, 2> unused;
};

struct TracingRecord {
  Id context_id;
  uint64_t thread_id;
  Correlation correlation_id;
  Tracing kind;
  int32_t operation;
  Phase phase;
  void* payload;
};

struct MarkerCall {
  uint64_t size;
  union {
    const char* message;
    uint64_t range;
    std::array<uint64_t, 2> all;
  } args;
  uint64_t retval;
};

struct HipCall {
  uint64_t size;
  union {
    std::array<uint64_t, 3> words;  // The first arguments, where they are addresses or sizes.
    const uint64_t* result;         // The first, where it is to receive an address.
  } args;
};

struct MemoryCopy {
  uint64_t size;
  uint64_t start_timestamp;
  uint64_t end_timestamp;
  Id dst_agent_id;
  Id src_agent_id;
  uint64_t bytes;
};

struct MemoryAllocation {
  uint64_t size;
  uint64_t start_timestamp;
  uint64_t end_timestamp;
  Id agent_id;
  uint64_t address;
  uint64_t allocation_size;
};

struct CodeObject {
  uint64_t size;
  uint64_t code_object_id;
  std::array<uint64_t, 6> unused;
  int storage_type;
  const char* memory_base;
  uint64_t memory_size;
};

struct KernelSymbol {
  uint64_t size;
  uint64_t kernel_id;
  uint64_t code_object_id;
  const char* kernel_name;
  std::array<uint32_t, 6> unused;
  uint32_t sgpr_count;
  uint32_t arch_vgpr_count;
  uint32_t accum_vgpr_count;
};

struct Dim3 {
  uint32_t x, y, z;
};

struct DispatchInfo {
  uint64_t size;
  Id agent_id;
  Id queue_id;
  uint64_t kernel_id;
  uint64_t dispatch_id;
  uint32_t private_segment_size;
  uint32_t group_segment_size;
  Dim3 workgroup_size;
  Dim3 grid_size;  // In work-items.
  std::array<uint8_t, 56> reserved_padding;
};

struct TracedDispatch {
  uint64_t size;
  uint64_t start_timestamp;
  uint64_t end_timestamp;
  DispatchInfo dispatch_info;
};

struct CountedDispatch {
  uint64_t size;
  std::array<uint64_t, 2> correlation_id;
  uint64_t start_timestamp;
  uint64_t end_timestamp;
  DispatchInfo dispatch_info;
};

// One instance of one counter.
struct CounterRecord {
  Id id;
  double counter_value;
  uint64_t dispatch_id;
  uint64_t user_data;
  Id agent_id;
};

struct CounterInfo0 {
  Id id;
  const char* name;
  std::array<uint64_t, 4> unused;
};

struct DimensionInfo {
  const char* name;
  size_t instance_size;
  Id id;
};

using OnAgents = Status(int version, const void** agents, size_t count, void* data);
using OnCounters = Status(Id agent, Id* counters, size_t count, void* data);
using OnDimensions = Status(Id counter, const DimensionInfo* dimensions, size_t count, void* data);
using OnTrace = void(TracingRecord record, uint64_t* user_data, void* data);
using OnOperation = int(Tracing kind, int32_t operation, void* data);
using OnRequest = int(uint64_t thread, Id context, int kind, int32_t operation, uint64_t internal,
                      uint64_t* external, void* data);
using OnDispatch = void(CountedDispatch dispatch, Id* config, uint64_t* user_data, void* data);
using OnRecords = void(CountedDispatch dispatch, CounterRecord* records, size_t count,
                       uint64_t user_data, void* data);

// Each function, without its prefix `rocprofiler_`, and its type.
// clang-format off
#define RIDGE_ROCPROFILER_FUNCTIONS(F) \
  F(get_status_string, const char*(Status)) \
  F(get_timestamp, Status(uint64_t*)) \
  F(query_available_agents, Status(int, OnAgents*, size_t, void*)) \
  F(create_context, Status(Id*)) \
  F(start_context, Status(Id)) \
  F(stop_context, Status(Id)) \
  F(configure_callback_tracing_service, Status(Id, Tracing, const int32_t*, size_t, OnTrace*, void*)) \
  F(iterate_callback_tracing_kind_operations, Status(Tracing, OnOperation*, void*)) \
  F(query_callback_tracing_kind_operation_name, Status(Tracing, int32_t, const char**, uint64_t*)) \
  F(configure_external_correlation_id_request_service, Status(Id, const int*, size_t, OnRequest*, void*)) \
  F(configure_callback_dispatch_counting_service, Status(Id, OnDispatch*, void*, OnRecords*, void*)) \
  F(iterate_agent_supported_counters, Status(Id, OnCounters*, void*)) \
  F(query_counter_info, Status(Id, int, void*)) \
  F(iterate_counter_dimensions, Status(Id, OnDimensions*, void*)) \
  F(create_counter, Status(const char*, size_t, const char*, size_t, const char*, size_t, Id, Id*)) \
  F(create_counter_config, Status(Id, Id*, size_t, Id*)) \
  F(query_record_counter_id, Status(Id, Id*)) \
  F(query_record_dimension_position, Status(Id, Id, size_t*))
// clang-format on

struct Functions {
#define RIDGE_DECLARE(name, type) std::add_pointer_t<type> name = nullptr;
  RIDGE_ROCPROFILER_FUNCTIONS(RIDGE_DECLARE)
#undef RIDGE_DECLARE
};

}  // namespace ridge::collector::rocm::abi
