// Kernels with one slow line each, for PC sampling. A comment marks the line, and names its stall.

#include <cstdlib>

#include "../../examples/sample.cuh"

constexpr int kThreads = 256;
constexpr int kBlocks = 1024;
constexpr unsigned kEntries = 1 << 26;  // Several times L2.

__device__ unsigned Thread() { return blockIdx.x * kThreads + threadIdx.x; }

__global__ void gather(unsigned* out, const unsigned* table, int rounds) {
  unsigned index = Thread();
  unsigned sum = 0;
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) {
    index = index * 1664525 + 1013904223;
    index ^= index >> 13;
    sum = 3 * sum + table[index % kEntries];  // gather: long_scoreboard
  }
  out[Thread()] = sum;
}

__noinline__ __device__ unsigned Chase(const unsigned* links, unsigned at, int rounds) {
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) {
    at = links[at * 32 % 8192] + threadIdx.x;  // bank_conflicts: short_scoreboard
  }
  return at;
}

__global__ void bank_conflicts(unsigned* out, const unsigned* table, int rounds) {
  __shared__ unsigned links[8192];
  for (unsigned i = threadIdx.x; i < 8192; i += kThreads) links[i] = i;
  __syncthreads();
  out[Thread()] = Chase(links, threadIdx.x, rounds);
}

// The second half of the launches come from a graph.
int main(int argc, char** argv) {
  const int rounds = Repetitions(argc, argv, 64);
  const unsigned* table = OnDevice(std::vector<unsigned>(kEntries, 1));
  unsigned* out = OnDevice(std::vector<unsigned>(kBlocks * kThreads));
  cudaStream_t stream = nullptr;
  Check(cudaStreamCreate(&stream));
  const auto launch = [&] {
    for (auto* kernel : {gather, bank_conflicts}) {
      kernel<<<kBlocks, kThreads, 0, stream>>>(out, table, rounds);
    }
  };
  launch();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  Check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch();
  Check(cudaStreamEndCapture(stream, &graph));
  Check(cudaGraphInstantiate(&executable, graph));
  Check(cudaGraphLaunch(executable, stream));
  Expect(ValueAt(out, 8) == 8 * 32 + 8, "chase");
}
