// A kernel with one slow line, a scattered load, for PC sampling to find. The stall shows on the
// next line, where the value is used.

#include <cstdio>

constexpr unsigned kElements = 1 << 26;

__global__ void gather(float* out, const float* table, int rounds) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned index = thread;
  float sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    index = index * 1664525 + 1013904223;
    const float value = table[index % kElements];  // planted
    sum = sum * 0.5f + value;
  }
  out[thread] = sum;
}

int main() {
  constexpr int kBlocks = 1024;
  constexpr int kThreads = 256;
  float* table = nullptr;
  float* out = nullptr;
  cudaMalloc(&table, kElements * sizeof(float));
  cudaMalloc(&out, kBlocks * kThreads * sizeof(float));
  cudaMemset(table, 0, kElements * sizeof(float));
  for (int launch = 0; launch < 20; ++launch) gather<<<kBlocks, kThreads>>>(out, table, 256);
  const cudaError_t status = cudaDeviceSynchronize();
  std::puts(cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
