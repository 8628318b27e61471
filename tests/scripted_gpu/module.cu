// Real machine code for the scripted GPU's kernels of these names. VERSION changes that of `copy`.

#include <cstdio>

extern "C" __global__ void copy(int* value) { *value = VERSION; }

__noinline__ __device__ void Greet() { printf("hello\n"); }

extern "C" __global__ void chatty() { Greet(); }

extern "C" __global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;
}

extern "C" __global__ void nvjet_like(volatile int* flag) {
  while (*flag == 0) continue;
}

#if VERSION == 2
__managed__ int counter;
extern "C" __global__ void count() { ++counter; }
#endif
