// The matrix transpose of docs/tutorial.md, after each step of tuning. Usage: tutorial STEP (0 to
// 3)

#include <numeric>

#include "sample.cuh"

constexpr int kSide = 4096;
constexpr int kTile = 32;
constexpr int kTiles = kSide / kTile;

// For blocks of 32 by 8 threads, each of which takes tiles until none are left.
template <int kStep>
__global__ void transpose(const float* in, float* out) {
  for (int tile = blockIdx.x; tile < kTiles * kTiles; tile += gridDim.x) {
    const int left = tile % kTiles * kTile;
    const int top = tile / kTiles * kTile;
    const int x = threadIdx.x;
    if constexpr (kStep < 2) {
      for (int y = threadIdx.y; y < kTile; y += 8) {
        out[(left + x) * kSide + top + y] = in[(top + y) * kSide + left + x];
      }
    } else {
      __shared__ float staged[kTile][kStep < 3 ? kTile : kTile + 1];
      for (int y = threadIdx.y; y < kTile; y += 8) staged[y][x] = in[(top + y) * kSide + left + x];
      __syncthreads();
      for (int y = threadIdx.y; y < kTile; y += 8) out[(left + y) * kSide + top + x] = staged[x][y];
      __syncthreads();
    }
  }
}

int main(int argc, char** argv) {
  const int step = argc > 1 ? std::atoi(argv[1]) : 0;
  Expect(step >= 0 && step <= 3, "step");
  std::vector<float> values(kSide * kSide);
  std::iota(values.begin(), values.end(), 0.0F);
  const float* in = OnDevice(values);
  float* out = OnDevice(values);

  void (*const kernels[])(const float*, float*) = {transpose<0>, transpose<1>, transpose<2>,
                                                   transpose<3>};
  const int blocks = step == 0 ? 16 : kTiles * kTiles;
  for (int i = 0; i < 100; ++i) kernels[step]<<<blocks, dim3(kTile, 8)>>>(in, out);
  Expect(ValueAt(out, 5 * kSide + 77) == values[77 * kSide + 5], "transpose");
}
