#pragma once

#include "pairs.cuh"

// Products of the two square matrices that lie one after the other in `in`.
constexpr int kOrder = 2048;

// For blocks of 32 by 8 threads, each of which computes kEach by kEach results.
template <int kEach>
__device__ inline void MultiplyFromGlobal(const float* in, float* out) {
  const int row = (blockIdx.y * 8 + threadIdx.y) * kEach;
  const int column = blockIdx.x * 32 * kEach + threadIdx.x;
  const float* right = in + kOrder * kOrder;
  float sums[kEach][kEach] = {};
#pragma unroll 4
  for (int k = 0; k < kOrder; ++k) {
    for (int y = 0; y < kEach; ++y) {
      for (int x = 0; x < kEach; ++x) {
        sums[y][x] += in[(row + y) * kOrder + k] * right[k * kOrder + column + 32 * x];
      }
    }
  }
  for (int y = 0; y < kEach; ++y) {
    for (int x = 0; x < kEach; ++x) out[(row + y) * kOrder + column + 32 * x] = sums[y][x];
  }
}

constexpr int kTile = 64;
constexpr int kDepth = 32;

// The part of both matrices that a block of 256 threads needs for one step along their depth.
template <typename T, int kPadding>
struct alignas(32) Tiles {
  T left[kTile][kDepth + kPadding];
  T right[kDepth][kTile + kPadding];

  __device__ void Load(const float* in, int depth) {
    __syncthreads();
#pragma unroll
    for (int step = 0; step < kTile * kDepth / 256; ++step) {
      const int i = step * 256 + threadIdx.x;
      left[i / kDepth][i % kDepth] =
          in[(blockIdx.y * kTile + i / kDepth) * kOrder + depth + i % kDepth];
      right[i / kTile][i % kTile] =
          in[(kOrder + depth + i / kTile) * kOrder + blockIdx.x * kTile + i % kTile];
    }
    __syncthreads();
  }
};
