#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include <cuda_runtime.h>

// What the sample programs share.

inline void Check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

inline void Expect(bool condition, const char* what) {
  std::printf("%s: %s\n", what, condition ? "right" : "WRONG");
  if (!condition) std::exit(1);
}

// The first argument, or `otherwise`.
inline int Repetitions(int argc, char** argv, int otherwise) {
  return argc > 1 ? std::atoi(argv[1]) : otherwise;
}

// An array on the GPU that lives as long as the program.
template <typename T>
T* OnDevice(const std::vector<T>& values) {
  T* array = nullptr;
  Check(cudaMalloc(&array, values.size() * sizeof(T)));
  Check(cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

// Waits for the GPU.
template <typename T>
T ValueAt(const T* array, size_t index) {
  Check(cudaGetLastError());
  Check(cudaDeviceSynchronize());
  T value;
  Check(cudaMemcpy(&value, array + index, sizeof(T), cudaMemcpyDeviceToHost));
  return value;
}
