// Flaws in how a kernel uses memory.

#include "matmul.cuh"

__device__ inline void MixMany(const float* in, float* out) {
  constexpr int kLive = 56;
  float live[kLive];
#pragma unroll
  for (int i = 0; i < kLive; ++i) live[i] = in[ThreadNumber()] + i;
#pragma unroll 1
  for (int step = 0; step < 64; ++step) {
#pragma unroll
    for (int i = 0; i < kLive; ++i) live[i] = fmaf(live[i], 0.5F, live[(i + 1) % kLive]);
  }
  float sum = 0;
#pragma unroll
  for (const float value : live) sum += value;
  out[ThreadNumber()] = sum;
}

__global__ void __launch_bounds__(512, 3) spills_slow(const float* in, float* out) {
  MixMany(in, out);
}
__global__ void spills_fixed(const float* in, float* out) { MixMany(in, out); }

constexpr int kSide = 4096;

__global__ void strided_slow(const float* in, float* out) {
  const int at = ThreadNumber() * kSide + blockIdx.y * 4;
  for (int i = 0; i < 4; ++i) out[at + i] = 2 * in[at + i];
}
__global__ void strided_fixed(const float* in, float* out) {
  const int at = blockIdx.y * 4 * kSide + ThreadNumber();
  for (int i = 0; i < 4; ++i) out[at + i * kSide] = 2 * in[at + i * kSide];
}

// Each lane walks a row of its own, so without padding all lanes are in one bank.
template <int kPitch>
__device__ inline void SumRows(const float* in, float* out) {
  __shared__ volatile float tile[32 * kPitch];
  for (int i = threadIdx.x; i < 32 * kPitch; i += blockDim.x) tile[i] = in[i];
  __syncthreads();
  float sum = 0;
#pragma unroll 32
  for (int i = 0; i < 128; ++i) sum += tile[threadIdx.x % 32 * kPitch + i % 32];
  out[ThreadNumber()] = sum;
}

__global__ void banks_slow(const float* in, float* out) { SumRows<32>(in, out); }
__global__ void banks_fixed(const float* in, float* out) { SumRows<33>(in, out); }

__global__ void reuse_slow(const float* in, float* out) { MultiplyFromGlobal<1>(in, out); }
__global__ void reuse_fixed(const float* in, float* out) { MultiplyFromGlobal<4>(in, out); }

// Reads a table of 32 floats past the L1 cache.
__device__ inline void Poll(const float* table, float* out) {
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < 32; ++i) sum += static_cast<const volatile float*>(table)[threadIdx.x % 32];
  out[ThreadNumber()] = sum;
}

__global__ void hot_line_slow(const float* in, float* out) { Poll(in, out); }
__global__ void hot_line_fixed(const float* in, float* out) {
  Poll(in + ThreadNumber() / 32 * 32, out);
}

__global__ void atomics_slow(const float* in, float* out) { atomicAdd(out, in[ThreadNumber()]); }
__global__ void atomics_fixed(const float* in, float* out) {
  __shared__ float sums[32];
  const auto warp_sum = [](float value) {
    for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(~0U, value, lanes);
    return value;
  };
  const float sum = warp_sum(in[ThreadNumber()]);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  const float total = warp_sum(sums[threadIdx.x]);
  if (threadIdx.x == 0) atomicAdd(out, total);
}

std::vector<Pair> MemoryPairs(const Workspace& space) {
  const float* in = space.in;
  float* out = space.out;
  const int blocks = space.sms * 16;
  const dim3 matrix(kSide / 256, kSide / 4);
  return {
      {"spills", [=] { spills_slow<<<blocks, 256>>>(in, out); },
       [=] { spills_fixed<<<blocks, 256>>>(in, out); }},
      {"strided", [=] { strided_slow<<<matrix, 256>>>(in, out); },
       [=] { strided_fixed<<<matrix, 256>>>(in, out); }},
      {"banks", [=] { banks_slow<<<blocks, 256>>>(in, out); },
       [=] { banks_fixed<<<blocks, 256>>>(in, out); }},
      {"reuse", [=] { reuse_slow<<<dim3(kOrder / 32, kOrder / 8), dim3(32, 8)>>>(in, out); },
       [=] { reuse_fixed<<<dim3(kOrder / 128, kOrder / 32), dim3(32, 8)>>>(in, out); }},
      {"hot_line", [=] { hot_line_slow<<<blocks, 256>>>(in, out); },
       [=] { hot_line_fixed<<<blocks, 256>>>(in, out); }},
      {"atomics", [=] { atomics_slow<<<1024, 1024>>>(in, out); },
       [=] { atomics_fixed<<<1024, 1024>>>(in, out); }},
  };
}
