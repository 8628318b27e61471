#pragma once

#include <chrono>
#include <map>
#include <string>
#include <thread>

#include <cuda.h>

#include "../../../examples/sample.cuh"

// Valid programs that a profiler could break or hang. Each checks its own result.

using namespace std::chrono_literals;

inline void Check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  std::fprintf(stderr, "The driver failed with error %d\n", result);
  std::exit(1);
}

inline void Require(bool is_there, const char* feature) {
  if (is_there) return;
  std::printf("This machine has no %s\n", feature);
  std::exit(77);
}

inline bool Has(CUdevice_attribute feature) {
  int value = 0;
  Check(cudaFree(nullptr));
  Check(cuDeviceGetAttribute(&value, feature, 0));
  return value != 0;
}

inline cudaStream_t NewStream() {
  cudaStream_t stream = nullptr;
  Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

inline CUcontext PushNewContext() {
  CUcontext context = nullptr;
  Check(cuCtxCreate_v4(&context, nullptr, 0, 0));
  return context;
}

inline int* Zeros(size_t count = 1) {
  int* values = OnDevice(std::vector<int>(count));
  Check(cudaDeviceSynchronize());
  return values;
}

inline volatile int* PinnedZero() {
  int* value = nullptr;
  Check(cudaMallocHost(&value, sizeof(int)));
  *value = 0;
  return value;
}

template <int kVariant = 0>
__global__ void increase(int* value, int step) {
  *value += step;
}

// Kernels that a profiler has not seen, and so wants to replay.
inline void LaunchNewKernels() {
  int* sum = Zeros();
  increase<1><<<1, 1>>>(sum, 1);
  increase<2><<<1, 1>>>(sum, 1);
  Expect(ValueAt(sum, 0) == 2, "launches");
}

// A kernel is loaded at its first launch, which waits for the GPU.
template <typename... Kernels>
void Load(Kernels... kernels) {
  cudaFuncAttributes attributes;
  (Check(cudaFuncGetAttributes(&attributes, kernels)), ...);
}

// With no argument, it lists the cases.
inline int RunCase(int argc, char** argv, const std::map<std::string, void (*)()>& cases) {
  if (argc > 1) cases.at(argv[1])();
  for (const auto& [name, run] : cases) {
    if (argc == 1) std::puts(name.c_str());
  }
  return 0;
}
