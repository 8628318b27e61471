#pragma once

#include "sample.cuh"

// Kernels with known answers, each with its data and a check of its result.

__global__ void triad(float4* a, const float4* b, const float4* c, float scale) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const float4 x = b[i];
  const float4 y = c[i];
  a[i] = {x.x + scale * y.x, x.y + scale * y.y, x.z + scale * y.z, x.w + scale * y.w};
}

// Each launch reads 2 * 4 * 2^25 = 268,435,456 bytes, and writes half as many.
struct Triad {
  static constexpr size_t kVectors = size_t{1} << 23;
  float4* a = OnDevice(std::vector<float4>(kVectors));
  float4* b = OnDevice(std::vector<float4>(kVectors, {1, 2, 3, 4}));
  float4* c = OnDevice(std::vector<float4>(kVectors, {5, 6, 7, 8}));

  void Launch() const { triad<<<kVectors / 256, 256>>>(a, b, c, 3); }
  void Verify() const { Expect(ValueAt(a, kVectors - 1).w == 28, "triad"); }
};

// Four chains of dependent FMAs in each thread, and no other arithmetic on floats.
__global__ void fma_loop(float4* values, float factor, float addend, int rounds) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  float4 v = values[i];
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) {
    v = {fmaf(v.x, factor, addend), fmaf(v.y, factor, addend), fmaf(v.z, factor, addend),
         fmaf(v.w, factor, addend)};
  }
  values[i] = v;
}

// Each launch does 2^20 threads * 4 chains * 1024 rounds * 2 = 8,589,934,592 FP32 operations.
struct FmaLoop {
  static constexpr size_t kThreads = size_t{1} << 20;
  static constexpr int kRounds = 1024;
  float4* values = OnDevice(std::vector<float4>(kThreads));
  int launches = 0;

  void Launch() {
    fma_loop<<<kThreads / 256, 256>>>(values, 1, 1, kRounds);
    ++launches;
  }
  // A launch that a profiler repeated without restoring memory would show here.
  void Verify() const {
    Expect(ValueAt(values, kThreads - 1).x == static_cast<float>(launches * kRounds), "fma_loop");
  }
};

constexpr int kTile = 32;
constexpr int kTileRows = 8;

// Each warp's store touches 32 sectors.
__global__ void transpose_naive(float* out, const float* in, int n) {
  const int x = blockIdx.x * kTile + threadIdx.x;
  for (int row = threadIdx.y; row < kTile; row += kTileRows) {
    const int y = blockIdx.y * kTile + row;
    out[x * n + y] = in[y * n + x];
  }
}

// Without padding, all 32 elements of a column of the tile lie in one bank of shared memory.
template <int kPadding>
__device__ void TransposeThroughTile(float* out, const float* in, int n) {
  __shared__ float tile[kTile][kTile + kPadding];
  for (int row = threadIdx.y; row < kTile; row += kTileRows) {
    tile[row][threadIdx.x] = in[(blockIdx.y * kTile + row) * n + blockIdx.x * kTile + threadIdx.x];
  }
  __syncthreads();
  for (int row = threadIdx.y; row < kTile; row += kTileRows) {
    out[(blockIdx.x * kTile + row) * n + blockIdx.y * kTile + threadIdx.x] = tile[threadIdx.x][row];
  }
}

__global__ void transpose_tiled(float* out, const float* in, int n) {
  TransposeThroughTile<0>(out, in, n);
}

__global__ void transpose_padded(float* out, const float* in, int n) {
  TransposeThroughTile<1>(out, in, n);
}

// Each launch reads and writes 4 * 4096^2 = 67,108,864 bytes. `transpose_tiled` has 31 bank
// conflicts in each of its 4096^2 / 32 loads from shared memory: 16,252,928.
struct Transpose {
  static constexpr int kSize = 4096;
  float* in = OnDevice(RowNumbers());
  float* out = OnDevice(std::vector<float>(kSize * kSize));

  static std::vector<float> RowNumbers() {
    std::vector<float> matrix(kSize * kSize);
    for (int i = 0; i < kSize * kSize; ++i) matrix[i] = static_cast<float>(i / kSize);
    return matrix;
  }
  void Launch(void (*kernel)(float*, const float*, int)) const {
    kernel<<<dim3(kSize / kTile, kSize / kTile), dim3(kTile, kTileRows)>>>(out, in, kSize);
  }
  void Verify() const { Expect(ValueAt(out, 5 * kSize + 77) == 77, "transpose"); }
};
