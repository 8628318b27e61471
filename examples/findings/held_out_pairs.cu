// Pairs that no threshold or formula was tuned on. Keep it so: tune on the other files, and add new
// pairs here afterwards.

#include "pairs.cuh"

constexpr int kBins = 64;

__device__ inline int BinOf(const float* in, int i) {
  return (static_cast<unsigned>(i * in[i]) * 2654435761U >> 16) % kBins;
}

__global__ void histogram_slow(const float* in, int* bins, int count) {
  for (int i = ThreadNumber(); i < count; i += ThreadCount()) atomicAdd(&bins[BinOf(in, i)], 1);
}
__global__ void histogram_fixed(const float* in, int* bins, int count) {
  __shared__ int own[kBins];
  if (threadIdx.x < kBins) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = ThreadNumber(); i < count; i += ThreadCount()) atomicAdd(&own[BinOf(in, i)], 1);
  __syncthreads();
  if (threadIdx.x < kBins) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

// One field of records with four, against an array of that field alone.
template <int kFields>
__device__ inline void MoveParticles(const float* in, float* out) {
#pragma unroll 4
  for (int i = ThreadNumber(); i < kElements / 4; i += ThreadCount())
    out[i * kFields] = in[i * kFields] + 1;
}

__global__ void records_slow(const float* in, float* out) { MoveParticles<4>(in, out); }
__global__ void records_fixed(const float* in, float* out) { MoveParticles<1>(in, out); }

// Each thread keeps eight values in shared memory, side by side or a block apart.
template <int kThreadStride, int kValueStride>
__device__ inline void Relax(const float* in, float* out) {
  __shared__ volatile float values[256 * 8];
  volatile float* own = values + threadIdx.x * kThreadStride;
  for (int i = 0; i < 8; ++i) own[i * kValueStride] = in[ThreadNumber()];
  for (int step = 0; step < 16; ++step) {
#pragma unroll
    for (int i = 0; i < 8; ++i) own[i * kValueStride] = own[(i + 1) % 8 * kValueStride] * 0.5F;
  }
  out[ThreadNumber()] = own[0];
}

__global__ void slots_slow(const float* in, float* out) { Relax<8, 1>(in, out); }
__global__ void slots_fixed(const float* in, float* out) { Relax<1, 256>(in, out); }

// A running filter whose history is a ring with a moving index, or is shifted along.
template <bool kIsRing>
__device__ inline void Filter(const float* in, float* out, int start) {
  float history[16] = {};
  float value = in[ThreadNumber()];
#pragma unroll 16
  for (int step = 0; step < 512; ++step) {
    float& oldest = history[((kIsRing ? start : 0) + step) % 16];
    value = fmaf(oldest, 0.25F, value * 0.5F);
    oldest = value;
  }
  out[ThreadNumber()] = value;
}

__global__ void ring_slow(const float* in, float* out, int start) {
  Filter<true>(in, out, start + threadIdx.x / 32);
}
__global__ void ring_fixed(const float* in, float* out) { Filter<false>(in, out, 0); }

// Sums 16 long rows, with one block or many for each.
__device__ inline void SumLongRows(const float* in, float* out) {
  constexpr int kLength = kElements / 16;
  float sum = 0;
#pragma unroll 4
  for (int i = ThreadNumber(); i < kLength; i += ThreadCount()) sum += in[blockIdx.y * kLength + i];
  out[blockIdx.y * ThreadCount() + ThreadNumber()] = sum;
}

__global__ void row_sums_slow(const float* in, float* out) { SumLongRows(in, out); }
__global__ void row_sums_fixed(const float* in, float* out) { SumLongRows(in, out); }

// A softplus-like activation, applied over and over.
__global__ void activation_slow(const float* in, float* out) {
  float value = in[ThreadNumber()];
  for (int i = 0; i < 64; ++i) value = 0.5 * (value + sqrtf(value * value + 1.0)) - 0.3;
  out[ThreadNumber()] = value;
}
__global__ void activation_fixed(const float* in, float* out) {
  float value = in[ThreadNumber()];
  for (int i = 0; i < 64; ++i) value = 0.5F * (value + sqrtf(value * value + 1.0F)) - 0.3F;
  out[ThreadNumber()] = value;
}

// One item in eight needs many steps: every eighth, or all of them together.
__global__ void uneven_slow(float* out) {
  out[ThreadNumber()] = Churn(threadIdx.x, ThreadNumber() % 8 == 0 ? 4096 : 128);
}
__global__ void uneven_fixed(float* out) {
  out[ThreadNumber()] = Churn(threadIdx.x, blockIdx.x % 8 == 0 ? 4096 : 128);
}

// A filter of 128 taps down the columns of an image, with one or eight results for each thread.
template <int kEach>
__device__ inline void Convolve(const float* in, float* out) {
  constexpr int kWidth = 2048;
  constexpr int kTaps = 128;
  const int first = blockIdx.y * kEach * kWidth + ThreadNumber();
  float sums[kEach] = {};
#pragma unroll
  for (int row = 0; row < kTaps + kEach - 1; ++row) {
    const float value = in[first + row * kWidth];
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (row >= i && row - i < kTaps) sums[i] = fmaf(value, 1.0F / (row - i + 2), sums[i]);
    }
  }
  for (int i = 0; i < kEach; ++i) out[first + i * kWidth] = sums[i];
}

__global__ void taps_slow(const float* in, float* out) { Convolve<1>(in, out); }
__global__ void taps_fixed(const float* in, float* out) { Convolve<8>(in, out); }

// A staging buffer that is sized for a far larger block than is launched.
template <int kStaged>
__device__ inline void ReverseRuns(const float* in, float* out) {
  __shared__ float staged[kStaged];
  for (int i = ThreadNumber(); i < kElements; i += ThreadCount()) {
    staged[threadIdx.x * (kStaged / 128 - 1) % kStaged] = in[i];
    __syncwarp();
    out[i] = staged[(threadIdx.x ^ 31) * (kStaged / 128 - 1) % kStaged];
    __syncwarp();
  }
}

__global__ void staging_slow(const float* in, float* out) { ReverseRuns<12288>(in, out); }
__global__ void staging_fixed(const float* in, float* out) { ReverseRuns<256>(in, out); }

std::vector<Pair> HeldOutPairs(const Workspace& space) {
  const float* in = space.in;
  float* out = space.out;
  int* bins = reinterpret_cast<int*>(out);
  const int blocks = space.sms * 32;
  return {
      {"histogram", [=] { histogram_slow<<<blocks / 4, 256>>>(in, bins, 1 << 22); },
       [=] { histogram_fixed<<<blocks / 4, 256>>>(in, bins, 1 << 22); }},
      {"records", [=] { records_slow<<<blocks, 256>>>(in, out); },
       [=] { records_fixed<<<blocks, 256>>>(in, out); }},
      {"slots", [=] { slots_slow<<<blocks, 256>>>(in, out); },
       [=] { slots_fixed<<<blocks, 256>>>(in, out); }},
      {"ring", [=] { ring_slow<<<blocks, 256>>>(in, out, 0); },
       [=] { ring_fixed<<<blocks, 256>>>(in, out); }},
      {"row_sums", [=] { row_sums_slow<<<dim3(1, 16), 1024>>>(in, out); },
       [=] { row_sums_fixed<<<dim3(128, 16), 256>>>(in, out); }},
      {"activation", [=] { activation_slow<<<blocks, 256>>>(in, out); },
       [=] { activation_fixed<<<blocks, 256>>>(in, out); }},
      {"uneven", [=] { uneven_slow<<<blocks * 2, 256>>>(out); },
       [=] { uneven_fixed<<<blocks * 2, 256>>>(out); }},
      {"taps", [=] { taps_slow<<<dim3(8, 4096), 256>>>(in, out); },
       [=] { taps_fixed<<<dim3(8, 512), 256>>>(in, out); }},
      {"staging", [=] { staging_slow<<<blocks * 4, 128>>>(in, out); },
       [=] { staging_fixed<<<blocks * 4, 128>>>(in, out); }},
  };
}
