// Kernels for conduct_test.cpp, named for what they do.

#include <cassert>
#include <cstdio>

#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>

#define KERNEL extern "C" __global__ void

__noinline__ __device__ int First(volatile int* flags) { return flags[0]; }
__noinline__ __device__ int Second(volatile int* flags) { return flags[1]; }
__noinline__ __device__ void Await(volatile int* flag) {
  while (*flag == 0) continue;
}
__device__ int (*readers[])(volatile int*) = {First, Second};

KERNEL polls_volatile(volatile int* flag) {
  while (*flag == 0) continue;
}

KERNEL polls_wide(volatile long* flags, int count) {
  for (int i = 0; i < count; ++i) {
    while (flags[i] == 0) __nanosleep(20);
  }
}

KERNEL polls_acquiring(cuda::atomic<int, cuda::thread_scope_device>* flag) {
  while (flag->load(cuda::memory_order_acquire) == 0) continue;
}

KERNEL polls_uncached(int* flag) {
  while (__ldcg(flag) == 0) __syncthreads();
}

KERNEL polls_behind_fence(int* flag) {
  while (*flag == 0) __threadfence();
}

KERNEL polls_by_adding(unsigned long long* flag) {
  while (atomicAdd(flag, 0) == 0) continue;
}

KERNEL polls_by_adding_floats(float** flag) {
  while (atomicAdd(*flag, 0.0F) == 0) continue;
}

KERNEL polls_semaphore(int* count) {
  while (atomicSub(count, 1) <= 0) atomicAdd(count, 1);
}

KERNEL polls_with_pauses(int* flag) {
  while (*flag == 0) __nanosleep(100);
}

KERNEL polls_past_the_cache(int* flag) {
  int value = 0;
  while (value == 0) {
    __syncthreads();
    asm volatile("ld.global.L1::no_allocate.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  }
}

KERNEL polls_surface(cudaSurfaceObject_t flag) {
  while (surf1Dread<int>(flag, 0) == 0) __threadfence();
}

KERNEL polls_while_working(volatile int* stop, float* values) {
  while (*stop == 0) values[threadIdx.x] += 1;
}

KERNEL polls_by_adding_while_working(unsigned long long* stop, float* values) {
  while (atomicAdd(stop, 0) == 0) values[threadIdx.x] += 1;
}

KERNEL polls_lock(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
}

KERNEL polls_generic_lock(int** lock) {
  while (atomicExch(*lock, 1) != 0) continue;
}

KERNEL polls_for_its_block(volatile int* flag) {
  __shared__ int seen;
  do {
    __syncthreads();
    if (threadIdx.x == 0) seen = *flag;
    __syncthreads();
  } while (seen == 0);
}

KERNEL polls_through_callee(int* flags) {
  while (First(flags) == 0) continue;
}

KERNEL polls_in_callee(int* flag) { Await(flag); }

KERNEL polls_through_pointer(int* flags, int which) {
  while (readers[which](flags) == 0) continue;
}

KERNEL polls_grid() { cooperative_groups::this_grid().sync(); }

KERNEL streams(float* out, const float* in, const float* __restrict__ scale, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = __ldcs(in + i) / scale[i];
}

KERNEL counts(int* bins, const int* values, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) atomicAdd(bins + values[i], 1);
}

KERNEL compacts(int* out, int* size, const int* values, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    if (values[i] > 0) out[atomicAdd(size, 1)] = i;
  }
}

KERNEL takes_tickets(float* out, int* next, int count) {
  for (int i = atomicAdd(next, 1); i < count; i = atomicAdd(next, 1)) out[i] *= 2;
}

KERNEL fences_its_block(float* out, const float* in, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    out[i] = in[i] + __ldlu(in + i + 1);
    __threadfence_block();
  }
}

KERNEL looks_once(volatile int* flag, int* ticket, const int* next) {
  int at = *flag;
  while (at != 0) at = next[at];
  *flag = atomicAdd(ticket, 1);
}

KERNEL waits_in_shared_memory(volatile int* flag) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  barrier.arrive_and_wait();
  flag[1] = flag[0];
  barrier.arrive_and_wait();
}

KERNEL asserts(const int* values, int count) {
  for (int i = 0; i < count; ++i) assert(values[i] > 0);
}

KERNEL calls_printf() { printf("hello\n"); }

KERNEL calls_malloc(void** block) { *block = malloc(8); }

KERNEL calls_runtime(cudaGraphConditionalHandle condition) {
  cudaGraphSetConditional(condition, 1);
}
