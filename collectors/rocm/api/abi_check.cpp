// Compiles only if abi.hpp agrees with the real headers. It is built where rocprofiler-sdk_DIR is
// set.

#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>

#include "rocm/api/abi.hpp"

namespace ridge::collector::rocm::abi {
namespace {

template <typename A, typename B>
constexpr bool Same(A ours, B theirs) {
  return static_cast<int64_t>(ours) == static_cast<int64_t>(theirs);
}

static_assert(Same(kSuccess, ROCPROFILER_STATUS_SUCCESS));
static_assert(Same(Tracing::kMarkerCore, ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API));
static_assert(Same(Tracing::kMarkerControl, ROCPROFILER_CALLBACK_TRACING_MARKER_CONTROL_API));
static_assert(Same(Tracing::kCodeObject, ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT));
static_assert(Same(Tracing::kKernelDispatch, ROCPROFILER_CALLBACK_TRACING_KERNEL_DISPATCH));
static_assert(Same(Tracing::kRccl, ROCPROFILER_CALLBACK_TRACING_RCCL_API));
static_assert(Same(Tracing::kHipRuntime, ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API));
static_assert(Same(Tracing::kMemoryCopy, ROCPROFILER_CALLBACK_TRACING_MEMORY_COPY));
static_assert(Same(Tracing::kMemoryAllocation, ROCPROFILER_CALLBACK_TRACING_MEMORY_ALLOCATION));
static_assert(Same(Phase::kNone, ROCPROFILER_CALLBACK_PHASE_NONE));
static_assert(Same(Phase::kEnter, ROCPROFILER_CALLBACK_PHASE_ENTER));
static_assert(Same(Phase::kEnter, ROCPROFILER_CALLBACK_PHASE_LOAD));
static_assert(Same(Phase::kExit, ROCPROFILER_CALLBACK_PHASE_EXIT));
static_assert(Same(Phase::kExit, ROCPROFILER_CALLBACK_PHASE_UNLOAD));
static_assert(Same(kAllocate, ROCPROFILER_MEMORY_ALLOCATION_ALLOCATE));
static_assert(Same(kAllocateVirtual, ROCPROFILER_MEMORY_ALLOCATION_VMEM_ALLOCATE));
static_assert(Same(kMark, ROCPROFILER_MARKER_CORE_API_ID_roctxMarkA));
static_assert(Same(kRangePush, ROCPROFILER_MARKER_CORE_API_ID_roctxRangePushA));
static_assert(Same(kRangePop, ROCPROFILER_MARKER_CORE_API_ID_roctxRangePop));
static_assert(Same(kRangeStart, ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStartA));
static_assert(Same(kRangeStop, ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStop));
static_assert(Same(kProfilerPause, ROCPROFILER_MARKER_CONTROL_API_ID_roctxProfilerPause));
static_assert(Same(kProfilerResume, ROCPROFILER_MARKER_CONTROL_API_ID_roctxProfilerResume));
static_assert(Same(kCodeObjectLoad, ROCPROFILER_CODE_OBJECT_LOAD));
static_assert(Same(kKernelSymbolRegister, ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER));
static_assert(Same(kDispatchEnqueue, ROCPROFILER_KERNEL_DISPATCH_ENQUEUE));
static_assert(Same(kDispatchComplete, ROCPROFILER_KERNEL_DISPATCH_COMPLETE));
static_assert(Same(kRequestForKernelDispatch,
                   ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_KERNEL_DISPATCH));
static_assert(Same(kAgentVersion0, ROCPROFILER_AGENT_INFO_VERSION_0));
static_assert(Same(kCounterInfoVersion0, ROCPROFILER_COUNTER_INFO_VERSION_0));
static_assert(Same(kStorageInMemory, ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_MEMORY));

// The checks that follow are about this pair of types.
#define FIELD_AS(ours, theirs)                                      \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(std::declval<Ours>().ours) == sizeof(std::declval<Theirs>().theirs))
#define FIELD(name) FIELD_AS(name, name)
#define WORD(index, argument)                                            \
  static_assert(offsetof(Theirs, args.argument) ==                       \
                    offsetof(Ours, args) + (index) * sizeof(uint64_t) && \
                sizeof(std::declval<Theirs>().args.argument) == sizeof(uint64_t))
#define COPY(function, to, from) \
  WORD(0, function.to);          \
  WORD(1, function.from)

template <typename Ours, typename Theirs>
struct Whole {
  static_assert(sizeof(Ours) == sizeof(Theirs));
};
template <typename Ours, typename Theirs>
struct Prefix {
  static_assert(sizeof(Ours) <= sizeof(Theirs));
};

// clang-format off
#define STRUCT(extent, ours, theirs, checks)    \
  struct Check##ours : extent<ours, theirs> {   \
    using Ours = ours;                          \
    using Theirs = theirs;                      \
    checks;                                     \
  }

STRUCT(Whole, ClientId, rocprofiler_client_id_t, FIELD(size); FIELD(name); FIELD(handle));
STRUCT(Whole, ConfigureResult, rocprofiler_tool_configure_result_t,
       FIELD(size); FIELD(initialize); FIELD(finalize); FIELD(tool_data));
STRUCT(Prefix, Agent, rocprofiler_agent_v0_t,
       FIELD(size); FIELD(id); FIELD(name); FIELD(vendor_name); FIELD(product_name);
       FIELD(model_name); FIELD(node_id); FIELD(location_id); FIELD(domain));
STRUCT(Whole, Correlation, rocprofiler_correlation_id_t, FIELD(internal));
STRUCT(Whole, TracingRecord, rocprofiler_callback_tracing_record_t,
       FIELD(context_id); FIELD(thread_id); FIELD(correlation_id); FIELD(kind); FIELD(operation);
       FIELD(phase); FIELD(payload));
STRUCT(Whole, MarkerCall, rocprofiler_callback_tracing_marker_api_data_t,
       FIELD(size); FIELD(retval); FIELD_AS(args.message, args.roctxRangePushA.message);
       FIELD_AS(args.message, args.roctxRangeStartA.message);
       FIELD_AS(args.message, args.roctxMarkA.message);
       FIELD_AS(args.range, args.roctxRangeStop.id));
STRUCT(Prefix, HipCall, rocprofiler_callback_tracing_hip_api_data_t,
       FIELD(size); COPY(hipMemcpy, dst, src); COPY(hipMemcpyAsync, dst, src);
       COPY(hipMemcpyWithStream, dst, src); COPY(hipMemcpyHtoD, dst, src);
       COPY(hipMemcpyHtoDAsync, dst, src); COPY(hipMemcpyDtoH, dst, src);
       COPY(hipMemcpyDtoHAsync, dst, src); COPY(hipMemcpyToSymbol, symbol, src);
       COPY(hipMemcpyToSymbolAsync, symbol, src); COPY(hipMemcpyFromSymbol, dst, symbol);
       COPY(hipMemcpyFromSymbolAsync, dst, symbol); WORD(0, hipMemcpy2D.dst);
       WORD(2, hipMemcpy2D.src); WORD(0, hipMemcpy2DAsync.dst); WORD(2, hipMemcpy2DAsync.src);
       WORD(0, hipHostRegister.hostPtr); WORD(1, hipHostRegister.sizeBytes);
       WORD(0, hipMallocManaged.dev_ptr); WORD(1, hipMallocManaged.size);
       WORD(0, hipHostUnregister.hostPtr); WORD(0, hipFree.ptr));
STRUCT(Prefix, MemoryCopy, rocprofiler_callback_tracing_memory_copy_data_t,
       FIELD(size); FIELD(start_timestamp); FIELD(end_timestamp); FIELD(dst_agent_id);
       FIELD(src_agent_id); FIELD(bytes));
STRUCT(Whole, MemoryAllocation, rocprofiler_callback_tracing_memory_allocation_data_t,
       FIELD(size); FIELD(start_timestamp); FIELD(end_timestamp); FIELD(agent_id); FIELD(address);
       FIELD(allocation_size));
STRUCT(Prefix, CodeObject, rocprofiler_callback_tracing_code_object_load_data_t,
       FIELD(size); FIELD(code_object_id); FIELD(storage_type); FIELD(memory_base);
       FIELD(memory_size));
STRUCT(Prefix, KernelSymbol, rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t,
       FIELD(size); FIELD(kernel_id); FIELD(code_object_id); FIELD(kernel_name); FIELD(sgpr_count);
       FIELD(arch_vgpr_count); FIELD(accum_vgpr_count));
STRUCT(Whole, Dim3, rocprofiler_dim3_t, FIELD(x); FIELD(y); FIELD(z));
STRUCT(Whole, DispatchInfo, rocprofiler_kernel_dispatch_info_t,
       FIELD(size); FIELD(agent_id); FIELD(queue_id); FIELD(kernel_id); FIELD(dispatch_id);
       FIELD(private_segment_size); FIELD(group_segment_size); FIELD(workgroup_size);
       FIELD(grid_size));
STRUCT(Whole, TracedDispatch, rocprofiler_callback_tracing_kernel_dispatch_data_t,
       FIELD(size); FIELD(start_timestamp); FIELD(end_timestamp); FIELD(dispatch_info));
STRUCT(Whole, CountedDispatch, rocprofiler_dispatch_counting_service_data_t,
       FIELD(size); FIELD(correlation_id); FIELD(start_timestamp); FIELD(end_timestamp);
       FIELD(dispatch_info));
STRUCT(Whole, CounterRecord, rocprofiler_counter_record_t,
       FIELD(id); FIELD(counter_value); FIELD(dispatch_id); FIELD(user_data); FIELD(agent_id));
STRUCT(Whole, CounterInfo0, rocprofiler_counter_info_v0_t, FIELD(id); FIELD(name));
STRUCT(Whole, DimensionInfo, rocprofiler_counter_record_dimension_info_t,
       FIELD(name); FIELD(instance_size); FIELD(id));
// clang-format on

// Whether two types have the same size, and so has all that they point to, take and return.
template <typename Ours, typename Theirs>
constexpr bool kAlike = sizeof(Ours) == sizeof(Theirs) && !std::is_pointer_v<Theirs>;
template <>
constexpr bool kAlike<void, void> = true;
template <typename Ours, typename Theirs>
constexpr bool kAlike<Ours*, Theirs*> = kAlike<std::remove_cv_t<Ours>, std::remove_cv_t<Theirs>>;
template <typename Result, typename... Ours, typename TheirResult, typename... Theirs>
constexpr bool kAlike<Result(Ours...), TheirResult(Theirs...)> = kAlike<Result, TheirResult> &&
                                                                 (kAlike<Ours, Theirs> && ...);

#define FUNCTION(name, type) static_assert(kAlike<type, decltype(rocprofiler_##name)>);
RIDGE_ROCPROFILER_FUNCTIONS(FUNCTION)
FUNCTION(configure, ConfigureResult*(uint32_t, const char*, uint32_t, ClientId*))
static_assert(kAlike<decltype(ConfigureResult::initialize), rocprofiler_tool_initialize_t>);
static_assert(kAlike<decltype(ConfigureResult::finalize), rocprofiler_tool_finalize_t>);

}  // namespace
}  // namespace ridge::collector::rocm::abi
