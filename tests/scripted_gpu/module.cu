// Real machine code for the scripted GPU's kernels of these names. VERSION changes that of `copy`.

#include <cstdio>

extern "C" __global__ void copy(int* value) { *value = VERSION; }

__noinline__ __device__ void Greet() { printf("hello\n"); }

extern "C" __global__ void chatty() { Greet(); }
