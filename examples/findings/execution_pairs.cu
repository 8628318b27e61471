// Flaws in the instructions that a kernel runs.

#include <cuda_fp16.h>
#include <mma.h>

#include "matmul.cuh"

// Four different loops, which the compiler cannot merge.
__device__ inline float OneOfFour(int way, float value) {
  constexpr int kSteps = 1024;
  if (way == 0) return Churn(value, kSteps);
#pragma unroll 16
  for (int i = 0; way == 1 && i < kSteps; ++i) value *= 1.0001F;
#pragma unroll 16
  for (int i = 0; way == 2 && i < kSteps; ++i) value += 0.25F;
#pragma unroll 16
  for (int i = 0; way == 3 && i < kSteps; ++i) value = fmaf(value, value, -0.25F);
  return value;
}

__global__ void divergence_slow(const float* in, float* out) {
  out[ThreadNumber()] = OneOfFour(threadIdx.x % 4, in[ThreadNumber()]);
}
__global__ void divergence_fixed(const float* in, float* out) {
  out[ThreadNumber()] = OneOfFour(blockIdx.x % 4, in[ThreadNumber()]);
}

// Each warp has one long turn in eight, for which a barrier makes the others wait.
template <bool kWaits>
__device__ inline void TakeTurns(float* out) {
  float value = threadIdx.x;
#pragma unroll 1
  for (int turn = 0; turn < 8; ++turn) {
    if (threadIdx.x / 128 == turn) value = Churn(value, 2048);
    if (kWaits) __syncthreads();
  }
  out[ThreadNumber()] = value;
}

__global__ void barrier_slow(float* out) { TakeTurns<true>(out); }
__global__ void barrier_fixed(float* out) { TakeTurns<false>(out); }

// Each warp starts at another place, so that none fetches instructions for the others.
template <int kUnroll>
__device__ inline void LongBody(float* out) {
  float values[8] = {1, 2, 3, 4, 5, 6, 7, static_cast<float>(threadIdx.x)};
  __nanosleep(threadIdx.x / 32 * 500);
#pragma unroll 1
  for (int round = 0; round < 2048 / kUnroll * 4; ++round) {
#pragma unroll
    for (int step = 0; step < kUnroll; ++step) {
#pragma unroll
      for (float& value : values) value = fmaf(value, 0.999F, 0.5F);
    }
  }
  for (int i = 1; i < 8; ++i) values[0] += values[i];
  out[ThreadNumber()] = values[0];
}

__global__ void code_size_slow(float* out) { LongBody<2048>(out); }
__global__ void code_size_fixed(float* out) { LongBody<16>(out); }

__global__ void literals_slow(const float* in, float* out) {
  float value = in[ThreadNumber()];
#pragma unroll 16
  for (int i = 0; i < 512; ++i) value = value * 0.999 + 0.5;
  out[ThreadNumber()] = value;
}
__global__ void literals_fixed(const float* in, float* out) {
  out[ThreadNumber()] = Churn(in[ThreadNumber()], 512);
}

__global__ void tensor_slow(const float* in, float* out) {
  __shared__ Tiles<float, 4> tiles;
  const int row = threadIdx.x / 16;
  const int column = threadIdx.x % 16 * 4;
  float sums[4][4] = {};
  for (int depth = 0; depth < kOrder; depth += kDepth) {
    tiles.Load(in, depth);
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      for (int y = 0; y < 4; ++y) {
        for (int x = 0; x < 4; ++x)
          sums[y][x] += tiles.left[row + 16 * y][k] * tiles.right[k][column + x];
      }
    }
  }
  float* corner = out + blockIdx.y * kTile * kOrder + blockIdx.x * kTile;
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x < 4; ++x) corner[(row + 16 * y) * kOrder + column + x] = sums[y][x];
  }
}

__global__ void tensor_fixed(const float* in, float* out) {
  namespace wmma = nvcuda::wmma;
  __shared__ Tiles<half, 8> tiles;
  const int row = threadIdx.x / 64 * 16;
  const int column = threadIdx.x / 32 % 2 * 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int depth = 0; depth < kOrder; depth += kDepth) {
    tiles.Load(in, depth);
    for (int k = 0; k < kDepth; k += 16) {
      wmma::load_matrix_sync(left, &tiles.left[row][k], kDepth + 8);
      for (int x = 0; x < 2; ++x) {
        wmma::load_matrix_sync(right, &tiles.right[k][column + 16 * x], kTile + 8);
        wmma::mma_sync(sums[x], left, right, sums[x]);
      }
    }
  }
  float* corner = out + (blockIdx.y * kTile + row) * kOrder + blockIdx.x * kTile + column;
  for (int x = 0; x < 2; ++x) {
    wmma::store_matrix_sync(corner + 16 * x, sums[x], kOrder, wmma::mem_row_major);
  }
}

std::vector<Pair> ExecutionPairs(const Workspace& space) {
  const float* in = space.in;
  float* out = space.out;
  const int sms = space.sms;
  const dim3 tiles(kOrder / kTile, kOrder / kTile);
  return {
      {"divergence", [=] { divergence_slow<<<sms * 32, 256>>>(in, out); },
       [=] { divergence_fixed<<<sms * 32, 256>>>(in, out); }},
      {"barrier", [=] { barrier_slow<<<sms * 4, 1024>>>(out); },
       [=] { barrier_fixed<<<sms * 4, 1024>>>(out); }},
      {"code_size", [=] { code_size_slow<<<sms, 512>>>(out); },
       [=] { code_size_fixed<<<sms, 512>>>(out); }},
      {"literals", [=] { literals_slow<<<sms * 32, 256>>>(in, out); },
       [=] { literals_fixed<<<sms * 32, 256>>>(in, out); }},
      {"tensor", [=] { tensor_slow<<<tiles, 256>>>(in, out); },
       [=] { tensor_fixed<<<tiles, 256>>>(in, out); }},
  };
}
