// Ways of launching kernels that a profiler can get wrong. Usage: patterns NAME
// Each checks its own result. test_cuda_programs.py says what Ridge must make of them.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include <cooperative_groups.h>
#include <cuda_profiler_api.h>
#include <mma.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../examples/sample.cuh"

using namespace std::chrono_literals;

constexpr int kBlocks = 1024;
constexpr int kThreads = 256;

// 2^19 FP32 operations for each round. A value ends up as the number of rounds done on it.
__device__ void Work(float* values, int rounds, float one) {
  float value = values[blockIdx.x * kThreads + threadIdx.x];
  for (int round = 0; round < rounds; ++round) value = fmaf(value, one, one);
  values[blockIdx.x * kThreads + threadIdx.x] = value;
}

template <int kVariant>
__global__ void by_argument(float* values, int rounds, float one, uint64_t seed) {
  if (seed != ~uint64_t{0}) Work(values, rounds, one);
}

__global__ void by_data(float* values, const int* rounds, float one) { Work(values, *rounds, one); }

__global__ void cooperating(float* values, int rounds, float one) {
  Work(values, rounds, one);
  cooperative_groups::this_grid().sync();
}

__global__ void printing() { printf("hello from the GPU\n"); }

__global__ void handshake(volatile int* mine, volatile int* other) {
  *mine = 1;
  while (*other == 0) continue;
}

// 2 * 16^3 tensor operations for each warp.
__global__ void small_product(const __half* in, float* out) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> a;
  fragment<matrix_b, 16, 16, 16, __half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  load_matrix_sync(a, in, 16);
  load_matrix_sync(b, in, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, 16, mem_row_major);
}

struct Values {
  float* data = OnDevice(std::vector<float>(kBlocks * kThreads));
  int rounds_done = 0;

  template <int kVariant = 0>
  void Launch(int rounds, cudaStream_t stream = nullptr, uint64_t seed = 0) {
    by_argument<kVariant><<<kBlocks, kThreads, 0, stream>>>(data, rounds, 1, seed);
    rounds_done += rounds;
  }
  void LaunchReading(const int* where, int rounds) {
    by_data<<<kBlocks, kThreads>>>(data, where, 1);
    rounds_done += rounds;
  }
  void Verify() const { Expect(ValueAt(data, 7) == static_cast<float>(rounds_done), "rounds"); }
};

cudaStream_t NewStream() {
  cudaStream_t stream = nullptr;
  Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void Arguments() {
  Values values;
  for (int i = 0; i < 240; ++i) values.Launch(1000 + 10 * (i % 3));
  values.Verify();
}

void Seeds() {
  Values values;
  for (int i = 0; i < 600; ++i) values.Launch(i % 2 ? 3000 : 1000, nullptr, 0x9e3779b97f4a7c15 * i);
  values.Verify();
}

void Data() {
  Values values;
  int* where = OnDevice(std::vector<int>(1));
  for (int i = 0; i < 600; ++i) {
    const int rounds = i % 2 ? 3000 : 1000;
    Check(cudaMemcpy(where, &rounds, sizeof rounds, cudaMemcpyHostToDevice));
    values.LaunchReading(where, rounds);
  }
  values.Verify();
}

void Buffers() {
  Values values;
  const int* where[] = {OnDevice<int>({1000}), OnDevice<int>({1050})};
  for (int i = 0; i < 600; ++i) {
    const int which = i * i % 7 % 2;
    values.LaunchReading(where[which], 1000 + 50 * which);
  }
  values.Verify();
}

void Phases() {
  Values values;
  int* where = OnDevice(std::vector<int>(1));
  for (const int rounds : {1000, 3000}) {
    Check(cudaMemcpy(where, &rounds, sizeof rounds, cudaMemcpyHostToDevice));
    for (int i = 0; i < 400; ++i) {
      values.LaunchReading(where, rounds);
      std::this_thread::sleep_for(1ms);
    }
  }
  values.Verify();
}

template <int... kVariants>
void LaunchEach(Values& values, std::integer_sequence<int, kVariants...> /*variants*/) {
  (values.Launch<kVariants>(1000 * (kVariants + 1)), ...);
}

template <int kKernels, int kTurns>
void Several() {
  Values values;
  for (int i = 0; i < kTurns; ++i) LaunchEach(values, std::make_integer_sequence<int, kKernels>());
  values.Verify();
}

void Threads() {
  std::vector<std::thread> threads;
  for (int t = 1; t <= 4; ++t) {
    threads.emplace_back([t] {
      Values values;
      const cudaStream_t stream = NewStream();
      Check(cudaDeviceSynchronize());
      for (int i = 0; i < 200; ++i) values.Launch(1000 * t, stream);
      values.Verify();
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void SpecialLaunches() {
  Values values;
  const __half* tile = OnDevice(std::vector<__half>(256));
  float* product = OnDevice(std::vector<float>(256));
  int rounds = 1000;
  float one = 1;
  void* arguments[] = {&values.data, &rounds, &one};
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  int has_clusters = 0;
  Check(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
  const cudaLaunchConfig_t config = {kBlocks, kThreads, 0,
                                     nullptr, &cluster, has_clusters ? 1U : 0};
  for (int i = 0; i < 60; ++i) {
    Check(cudaLaunchCooperativeKernel(cooperating, 32, kThreads, arguments));
    Check(cudaLaunchKernelEx(&config, by_argument<0>, values.data, rounds, one, 0));
    small_product<<<kBlocks, 32>>>(tile, product);
    by_argument<1><<<kBlocks, 4096>>>(values.data, 1, 1, 0);  // Too large a block: it fails.
    if (cudaGetLastError() == cudaSuccess) Expect(false, "refusal");
    values.rounds_done += 2 * rounds;
  }
  values.Verify();
}

void Graph() {
  Values values;
  Values side;
  int* where = OnDevice(std::vector<int>(1));
  const int* source = OnDevice<int>({2000});
  const cudaStream_t stream = NewStream();
  const cudaStream_t branch = NewStream();
  cudaEvent_t event = nullptr;
  Check(cudaEventCreate(&event));
  Check(cudaDeviceSynchronize());
  Check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  Check(cudaMemcpyAsync(where, source, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  Check(cudaEventRecord(event, stream));
  Check(cudaStreamWaitEvent(branch, event));
  side.Launch(1000, branch);
  by_data<<<kBlocks, kThreads, 0, stream>>>(values.data, where, 1);
  Check(cudaMemsetAsync(where, 0, sizeof(int), stream));
  Check(cudaEventRecord(event, branch));
  Check(cudaStreamWaitEvent(stream, event));
  values.Launch(3000, stream);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  Check(cudaStreamEndCapture(stream, &graph));
  Check(cudaGraphInstantiate(&executable, graph));
  Check(cudaGraphDestroy(graph));
  for (int i = 0; i < 100; ++i) Check(cudaGraphLaunch(executable, stream));
  values.rounds_done = 100 * 5000;
  side.rounds_done = 100 * 1000;
  values.Verify();
  side.Verify();
}

void GraphWithHostAndEventNodes() {
  Values values;
  int calls = 0;
  const cudaStream_t stream = NewStream();
  cudaEvent_t begun = nullptr;
  cudaEvent_t ended = nullptr;
  Check(cudaEventCreate(&begun));
  Check(cudaEventCreate(&ended));
  Check(cudaDeviceSynchronize());
  Check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  Check(cudaStreamWaitEvent(stream, begun, cudaEventWaitExternal));
  values.Launch(1000, stream);
  const auto count_call = [](void* count) { ++*static_cast<int*>(count); };
  Check(cudaLaunchHostFunc(stream, count_call, &calls));
  Check(cudaEventRecordWithFlags(ended, stream, cudaEventRecordExternal));
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  Check(cudaStreamEndCapture(stream, &graph));
  Check(cudaGraphInstantiate(&executable, graph));
  for (int i = 1; i <= 60; ++i) {
    Check(cudaEventRecord(begun, stream));
    Check(cudaGraphLaunch(executable, stream));
    Check(cudaEventSynchronize(ended));
    if (calls != i) break;
  }
  Expect(calls == 60, "host calls");
  values.rounds_done = 60 * 1000;
  values.Verify();
}

void Printing() {
  printing<<<1, 1>>>();
  Check(cudaDeviceSynchronize());
}

// Launches new kernels while another thread does `step` again and again.
void BesideThread(const std::function<void()>& step) {
  Values values;
  std::atomic<bool> done = false;
  std::thread other([&] {
    while (!done) step();
  });
  LaunchEach(values, std::make_integer_sequence<int, 3>());
  values.Verify();
  done = true;
  other.join();
}

volatile uint64_t* PinnedBuffer() {
  uint64_t* buffer = nullptr;
  Check(cudaMallocHost(&buffer, 1 << 20));
  *buffer = 0;
  return buffer;
}

// As a data loader does.
void ThreadWritesPinnedMemory() {
  volatile uint64_t* counter = PinnedBuffer();
  uint64_t increments = 0;
  BesideThread([&] {
    *counter = *counter + 1;
    ++increments;
  });
  Expect(*counter == increments, "pinned memory");
}

void ThreadCopiesToGpu() {
  uint64_t* counter = OnDevice(std::vector<uint64_t>(1));
  const cudaStream_t stream = NewStream();
  uint64_t written = 0;
  bool kept = true;
  BesideThread([&] {
    uint64_t read = 0;
    Check(cudaMemcpyAsync(&read, counter, sizeof read, cudaMemcpyDeviceToHost, stream));
    kept = kept && read == written++;
    Check(cudaMemcpyAsync(counter, &written, sizeof written, cudaMemcpyHostToDevice, stream));
    std::this_thread::sleep_for(1ms);
  });
  Expect(kept, "copies");
}

void PinnedMemoryAlone() {
  PinnedBuffer();
  Several<1, 1>();
}

void Handshake() {
  Values values;
  int* flags = OnDevice(std::vector<int>(2));
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  values.Launch(1000);
  values.Verify();
  handshake<<<1, 1, 0, streams[0]>>>(flags, flags + 1);
  handshake<<<1, 1, 0, streams[1]>>>(flags + 1, flags);
  Expect(ValueAt(flags, 1) == 1, "handshake");
}

void Regions() {
  Values values;
  values.Launch(1000);
  Check(cudaProfilerStart());
  values.Launch(2000);
  nvtxRangePushA("inner");
  values.Launch(3000);
  nvtxRangePop();
  Check(cudaProfilerStop());
  values.Launch(4000);
  values.Verify();
}

void Reset() {
  for (const int rounds : {1000, 2000}) {
    Values values;
    for (int i = 0; i < 10; ++i) values.Launch(rounds);
    values.Verify();
    Check(cudaDeviceReset());
  }
}

void Killed() {
  Values values;
  for (int i = 0; i < 200; ++i) values.Launch(1000);
  values.Verify();
  std::this_thread::sleep_for(600ms);
  std::raise(SIGKILL);
}

// The parent never uses the GPU, and the children end as Python's workers do.
void Workers() {
  for (const int rounds : {1000, 2000}) {
    if (fork() != 0) continue;
    Values values;
    for (int i = 0; i < 1000; ++i) {
      values.Launch(rounds);
      std::this_thread::sleep_for(5ms);
    }
    values.Verify();
    _exit(0);
  }
  for (int status = 0; wait(&status) > 0;) Expect(status == 0, "worker");
}

// As in token generation: each step plans for 30 ms, and then launches a shape not seen before.
void Planning() {
  Values values;
  float* scratch = OnDevice(std::vector<float>(kBlocks * kThreads));
  for (int step = 1; step <= 60; ++step) {
    for (int i = 0; i < 100; ++i) values.Launch(100);
    by_argument<1><<<step, kThreads>>>(scratch, 100, 1, 0);
    std::this_thread::sleep_for(30ms);
    by_argument<2><<<step, kThreads>>>(scratch, 100, 1, 0);
    Check(cudaDeviceSynchronize());
  }
  values.Verify();
}

// The program pauses too, but the GPU is still busy then.
void WorkingAhead() {
  Values values;
  for (int step = 0; step < 100; ++step) {
    for (int i = 0; i < 4; ++i) values.Launch(1 << 15);
    std::this_thread::sleep_for(500us);
  }
  values.Verify();
}

constexpr size_t kStreamedCount = size_t{1} << 24;

// It reads 256 MiB, and lets a dependent launch begin at once.
__global__ void streaming(const float4* in, float* out) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  float sum = 0;
#pragma unroll 8
  for (size_t i = blockIdx.x * kThreads + threadIdx.x; i < kStreamedCount;
       i += gridDim.x * kThreads)
    sum += in[i].x + in[i].y + in[i].z + in[i].w;
  if (sum != 0) *out = sum;
}

__global__ void waiting(float* values) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  Work(values, 1000, 1);
}

// Each kernel runs partly beside the other, and partly alone.
void Overlap() {
  Values values;
  const float4* in = OnDevice(std::vector<float4>(kStreamedCount));
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  for (int i = 0; i < 1500; ++i) {
    streaming<<<512, kThreads, 0, streams[0]>>>(in, values.data);
    values.Launch(8000, streams[1]);
    Check(cudaDeviceSynchronize());
  }
  values.Verify();
}

void Dependent() {
  Values values;
  const float4* in = OnDevice(std::vector<float4>(kStreamedCount));
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {128, kThreads, 0, NewStream(), &early, 1};
  for (int i = 0; i < 8000; ++i) {
    streaming<<<512, kThreads, 0, config.stream>>>(in, values.data);
    Check(cudaLaunchKernelEx(&config, waiting, values.data));
    values.rounds_done += 1000;
  }
  values.Verify();
}

__global__ void empty() {}

// For bench/trace-cost. The bursts are too short to fill the GPU's queue.
void LaunchCost() {
  constexpr int kBurst = 200;
  std::vector<double> nanoseconds;
  for (int burst = 0; burst < 301; ++burst) {
    nvtxRangePushA("burst");
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kBurst; ++i) empty<<<1, 1>>>();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    nanoseconds.push_back(time.count() / kBurst);
    nvtxRangePop();
    Check(cudaDeviceSynchronize());
  }
  std::sort(nanoseconds.begin(), nanoseconds.end());
  std::printf("%.0f\n", nanoseconds[nanoseconds.size() / 2]);
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> patterns = {{"arguments", Arguments},
                                                      {"seeds", Seeds},
                                                      {"data", Data},
                                                      {"buffers", Buffers},
                                                      {"phases", Phases},
                                                      {"one", Several<1, 1>},
                                                      {"once", Several<10, 1>},
                                                      {"short", Several<12, 3>},
                                                      {"threads", Threads},
                                                      {"special", SpecialLaunches},
                                                      {"graph", Graph},
                                                      {"graph-nodes", GraphWithHostAndEventNodes},
                                                      {"printing", Printing},
                                                      {"loader", ThreadWritesPinnedMemory},
                                                      {"copier", ThreadCopiesToGpu},
                                                      {"pinned", PinnedMemoryAlone},
                                                      {"handshake", Handshake},
                                                      {"regions", Regions},
                                                      {"reset", Reset},
                                                      {"killed", Killed},
                                                      {"planning", Planning},
                                                      {"ahead", WorkingAhead},
                                                      {"overlap", Overlap},
                                                      {"dependent", Dependent},
                                                      {"launch-cost", LaunchCost},
                                                      {"workers", Workers}};
  patterns.at(argc > 1 ? argv[1] : "")();
}
