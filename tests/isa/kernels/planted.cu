// Kernels with one planted fault each, and clean twins, for nvcc and for clang's HIP.
// A comment "planted in KERNEL" marks the line that the kernel's top finding must name.

#include "portable.h"

template <int kLive>
__device__ inline void Accumulate(float* out, int n) {
  float sums[kLive];
#pragma unroll
  for (int i = 0; i < kLive; ++i) sums[i] = THREAD + i;
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
#pragma unroll
    for (int i = 0; i < kLive; ++i) {
      sums[i] = sums[i] * sums[(i + 7) % kLive] + k;  // planted in spill
    }
  }
#pragma unroll
  for (int i = 0; i < kLive; ++i) out[i * 1024 + THREAD] = sums[i];
}

KERNEL(1024) spill(float* out, int n) { Accumulate<160>(out, n); }
KERNEL(1024) spill_clean(float* out, int n) { Accumulate<24>(out, n); }

KERNEL(256) stack_array(float* out, int n) {
  float bins[256] = {};
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    bins[(k * THREAD) & 255] += 1;  // planted in stack_array
  }
  out[THREAD] = bins[n & 255];
}

KERNEL(256) prefetch(float* out, const Quad* in, int n) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    const Quad now = in[k * 256 + THREAD];  // planted in prefetch
    sum = Work<128>(sum, now.x * now.y + now.z * now.w);
  }
  out[THREAD] = sum;
}

KERNEL(256) prefetch_clean(float* out, const Quad* in, int n) {
  float sum = 0;
  Quad now = in[THREAD];
#pragma unroll 1
  for (int k = 1; k < n; ++k) {
    const Quad next = in[k * 256 + THREAD];
#ifdef __HIP__
    __builtin_amdgcn_sched_barrier(0);
#endif
    sum = Work<128>(sum, now.x * now.y + now.z * now.w);
#ifdef __HIP__
    __builtin_amdgcn_sched_barrier(0);
#endif
    now = next;
  }
  out[THREAD] = sum + now.x + now.y + now.z + now.w;
}

KERNEL(256) lds_chase(int* out, const int* in, int n) {
  __shared__ int links[7680];
  links[THREAD] = in[THREAD];
  __syncthreads();
  int at = THREAD;
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    at = links[at & 255];  // planted in lds_chase
  }
  out[THREAD] = at;
}

KERNEL(256) narrow(float* out, const short* in) {
  const volatile short* own = in + THREAD * 4;
  out[THREAD] = own[0] + own[1] + own[2] + own[3];
}

KERNEL(256) fp64(float* out, float x, int n) {
  float sum = THREAD;
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    sum = Work<8>(sum, x);
    sum = sum * 0.1;  // planted in fp64
  }
  out[THREAD] = sum;
}

KERNEL(256) fp64_clean(double* out, double x, int n) {
  double sum = THREAD;
#pragma unroll 1
  for (int k = 0; k < n; ++k) sum = sum * x + 0.1;
  out[THREAD] = sum;
}

KERNEL(256) division(float* out, float x, int n) {
  float sum = THREAD;
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    sum = Work<8>(sum, x);
    sum = x / sum;  // planted in division
  }
  out[THREAD] = sum;
}

__device__ __attribute__((noinline)) float Callee(float x, int n) {
#pragma unroll 1
  for (int k = 0; k < n; ++k) x = Work<4>(x, x);
  return x;
}

__global__ void Caller(float* out, int n) { out[THREAD] = Callee(THREAD, n); }

#if defined(__GFX9__)
using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Float4 = float __attribute__((ext_vector_type(4)));
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)

// Each product is an operand of the next, so the matrix unit must drain in between.
KERNEL(256) bubbles(Float4* out, const Half4* in, int n) {
  Half4 a = in[THREAD];
  const Half4 b = in[THREAD + 256];
  Float4 sum = {};
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      sum = MULTIPLY(a, b, sum);  // planted in bubbles
      __builtin_memcpy(&a, &sum, sizeof a);
    }
  }
  out[THREAD] = sum;
}

KERNEL(256) bubbles_clean(Float4* out, const Half4* in, int n) {
  const Half4 a = in[THREAD];
  const Half4 b = in[THREAD + 256];
  Float4 sums[4] = {out[0], out[1], out[2], out[3]};
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    for (Float4& sum : sums) sum = MULTIPLY(a, b, sum);
  }
  out[THREAD] = sums[0] + sums[1] + sums[2] + sums[3];
}
#endif
