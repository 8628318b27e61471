// Enough of HIP for clang to build the test kernels with no ROCm. nvcc needs none of it.
#pragma once

#ifdef __HIP__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define THREAD __builtin_amdgcn_workitem_id_x()

// What the host's side of a kernel calls.
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);

__device__ inline void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
#define THREAD threadIdx.x
#endif

#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads) void

struct alignas(16) Quad {
  float x, y, z, w;
};

// A chain of dependent arithmetic, to stand for a kernel's real work.
template <int kSteps>
__device__ inline float Work(float sum, float value) {
#pragma unroll
  for (int i = 0; i < kSteps; ++i) sum = sum * value + 0.5f;
  return sum;
}
