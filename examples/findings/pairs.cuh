#pragma once

#include <functional>
#include <string>
#include <vector>

#include "../sample.cuh"

// A kernel with one known flaw, and its twin, which does the same job without it. Their names start
// with `name`, followed by "_slow" and "_fixed". pairs.tsv has the rule that each should trigger.
struct Pair {
  std::string name;
  std::function<void()> slow;
  std::function<void()> fixed;
};

constexpr int kElements = 1 << 25;

// What the kernels work on: two arrays of kElements floats, each larger than any L2 cache.
struct Workspace {
  float* in;
  float* out;
  int sms;
};

std::vector<Pair> LaunchPairs(const Workspace& space);
std::vector<Pair> MemoryPairs(const Workspace& space);
std::vector<Pair> ExecutionPairs(const Workspace& space);
std::vector<Pair> HeldOutPairs(const Workspace& space);

__device__ inline int ThreadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int ThreadCount() { return gridDim.x * blockDim.x; }

// `steps` dependent multiply-adds.
__device__ inline float Churn(float value, int steps, float factor = 0.999F) {
#pragma unroll 16
  for (int i = 0; i < steps; ++i) value = fmaf(value, factor, 0.5F);
  return value;
}
