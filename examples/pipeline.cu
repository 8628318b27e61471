// A loop for `ridge trace`, which wastes time in the usual ways. Each step uploads 16 MiB from
// pageable memory, launches 50 tiny kernels one by one, runs two long ones on two streams and a
// graph of three, and waits for a result.

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include "sample.cuh"

constexpr int kCount = 1 << 22;
constexpr int kThreads = 256;
constexpr int kTinyKernels = 50;
constexpr int kGraphKernels = 3;

__global__ void nudge(float* values) { values[threadIdx.x] += 1; }

__global__ void smooth(float* values) {
  float& value = values[blockIdx.x * kThreads + threadIdx.x];
  float sum = 0;
  for (int i = 0; i < 4096; ++i) sum = fmaf(sum, 0.5F, value);
  value = sum / 2;
}

__global__ void finish(float* values) { values[blockIdx.x * kThreads + threadIdx.x] *= 2; }

struct Range {
  explicit Range(const char* name) { nvtxRangePushA(name); }
  ~Range() { nvtxRangePop(); }
};

cudaGraphExec_t CaptureFinish(float* values, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  Check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < kGraphKernels; ++i)
    finish<<<kCount / kThreads, kThreads, 0, stream>>>(values);
  Check(cudaStreamEndCapture(stream, &graph));
  Check(cudaGraphInstantiate(&executable, graph));
  return executable;
}

int main(int argc, char** argv) {
  const std::vector<float> input(kCount, 1);
  float* values = nullptr;
  float* result = nullptr;
  Check(cudaMalloc(&values, kCount * sizeof(float)));
  Check(cudaMallocHost(&result, kThreads * sizeof(float)));
  cudaStream_t streams[2] = {};
  for (cudaStream_t& stream : streams) Check(cudaStreamCreate(&stream));
  const cudaGraphExec_t graph = CaptureFinish(values, streams[0]);
  nvtxMarkA("ready");

  for (int step = Repetitions(argc, argv, 60); step > 0; --step) {
    const Range whole("step");
    {
      const Range range("upload");
      Check(cudaMemset(values, 0, kCount * sizeof(float)));
      Check(cudaMemcpy(values, input.data(), kCount * sizeof(float), cudaMemcpyHostToDevice));
    }
    {
      const Range range("prepare");
      for (int i = 0; i < kTinyKernels; ++i) nudge<<<1, kThreads>>>(values);
    }
    const Range range("solve");
    for (int half = 0; half < 2; ++half) {
      smooth<<<kCount / 2 / kThreads, kThreads, 0, streams[half]>>>(values + half * kCount / 2);
    }
    Check(cudaDeviceSynchronize());
    Check(cudaGraphLaunch(graph, streams[0]));
    Check(cudaMemcpyAsync(result, values, kThreads * sizeof(float), cudaMemcpyDeviceToHost,
                          streams[0]));
    Check(cudaStreamSynchronize(streams[0]));
  }
  Expect(result[0] == (1 + kTinyKernels) << kGraphKernels, "pipeline");
  Check(cudaFreeHost(result));
  Check(cudaFree(values));
}
