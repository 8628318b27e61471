// Two kernels whose work is known exactly. scripts/check-amd profiles them.

#include <hip/hip_runtime.h>

#include <cstdio>

constexpr unsigned kItems = 1U << 26;
constexpr unsigned kWorkgroupSize = 256;
constexpr int kSteps = 64;

// Reads and writes 4 bytes for each work-item.
__global__ void copy(const float* from, float* to) {
  const unsigned i = blockIdx.x * kWorkgroupSize + threadIdx.x;
  to[i] = from[i];
}

// One chain of fused multiply-adds, which the compiler can neither pack nor shorten.
__global__ void chain(float* values, float factor) {
  const unsigned i = blockIdx.x * kWorkgroupSize + threadIdx.x;
  float value = values[i];
#pragma unroll
  for (int step = 0; step < kSteps; ++step) value = __builtin_fmaf(value, factor, factor);
  values[i] = value;
}

int main() {
  float* from = nullptr;
  float* to = nullptr;
  hipError_t status = hipMalloc(&from, kItems * sizeof(float));
  if (status == hipSuccess) status = hipMalloc(&to, kItems * sizeof(float));
  if (status == hipSuccess) status = hipMemset(from, 0, kItems * sizeof(float));
  for (int round = 0; round < 60 && status == hipSuccess; ++round) {
    copy<<<kItems / kWorkgroupSize, kWorkgroupSize>>>(from, to);
    chain<<<kItems / kWorkgroupSize, kWorkgroupSize>>>(to, 0.5F);
    status = hipDeviceSynchronize();
  }
  if (status != hipSuccess) std::fprintf(stderr, "%s\n", hipGetErrorString(status));
  return status == hipSuccess ? 0 : 1;
}
