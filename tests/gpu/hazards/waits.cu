// Work that waits for something which the program does later.

#include <atomic>

#include <cooperative_groups.h>

#include "hazard.cuh"

// Each block of one kernel waits for its twin in the other.
template <int kSide>
__global__ void meet(volatile int* flags, int round) {
  flags[2 * blockIdx.x + kSide] = round;
  while (flags[2 * blockIdx.x + 1 - kSide] < round) continue;
}

__global__ void await_flag(volatile int* flag) {
  while (*flag == 0) __nanosleep(100);
}

__global__ void await_atomically(int* flag) {
  while (atomicAdd(flag, 0) == 0) continue;
}

__noinline__ __device__ int Peek(volatile int* flag) { return *flag; }

__global__ void await_in_callee(int* flag) {
  while (Peek(flag) == 0) continue;
}

__global__ void await_if_asked(volatile int* flag, bool is_asked) {
  while (is_asked && *flag == 0) continue;
}

__global__ void gather(int* count) {
  atomicAdd(count, 1);
  cooperative_groups::this_grid().sync();
}

// In each of many turns, so that some fall in the middle of counting.
template <typename Hold>
void ReleaseAfterLaunch(Hold hold) {
  constexpr int kTurns = 40;
  int* sum = Zeros();
  volatile int* flag = PinnedZero();
  const cudaStream_t stream = NewStream();
  Load(increase<0>, increase<1>, await_flag);
  for (int turn = 0; turn < kTurns; ++turn) {
    increase<0><<<1, 1, 0, stream>>>(sum, 1);
    *flag = 0;
    hold(stream, flag);
    increase<1><<<1, 1, 0, stream>>>(sum, 1);
    *flag = 1;
    Check(cudaDeviceSynchronize());
  }
  Expect(ValueAt(sum, 0) == 2 * kTurns, "released");
}

void WaitForValue(cudaStream_t stream, volatile int* flag) {
  Check(
      cuStreamWaitValue32(stream, reinterpret_cast<CUdeviceptr>(flag), 1, CU_STREAM_WAIT_VALUE_EQ));
}

void StreamWaitsForValue() { ReleaseAfterLaunch(WaitForValue); }

void HostFunctionWaits() {
  ReleaseAfterLaunch([](cudaStream_t stream, volatile int* flag) {
    const auto wait = [](void* data) {
      while (*static_cast<volatile int*>(data) == 0) continue;
    };
    Check(cudaLaunchHostFunc(stream, wait, const_cast<int*>(flag)));
  });
}

void KernelWaitsForHost() {
  ReleaseAfterLaunch(
      [](cudaStream_t stream, volatile int* flag) { await_flag<<<4, 1, 0, stream>>>(flag); });
}

void OtherContextWaits() {
  static CUcontext other = nullptr;
  Check(cudaFree(nullptr));
  other = PushNewContext();
  static CUevent event = nullptr;
  Check(cuEventCreate(&event, 0));
  Check(cuCtxPopCurrent(nullptr));
  ReleaseAfterLaunch([](cudaStream_t stream, volatile int* flag) {
    Check(cuCtxPushCurrent(other));
    WaitForValue(nullptr, flag);
    Check(cuEventRecord(event, nullptr));
    Check(cuCtxPopCurrent(nullptr));
    Check(cuStreamWaitEvent(stream, event, 0));
  });
}

// The two share the GPU by turns.
void KernelOfOtherContextWaits() {
  volatile int* flag = PinnedZero();
  Load(increase<0>);
  PushNewContext();
  await_flag<<<1, 1>>>(flag);
  CUcontext waiting = nullptr;
  Check(cuCtxPopCurrent(&waiting));
  increase<0><<<1, 1>>>(const_cast<int*>(flag), 1);
  Check(cuCtxPushCurrent(waiting));
  Expect(cudaDeviceSynchronize() == cudaSuccess, "released");
}

template <int kBlocks>
void KernelsMeet() {
  constexpr int kRounds = 200;
  int* flags = Zeros(2 * kBlocks);
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  Load(meet<0>, meet<1>);
  for (int round = 1; round <= kRounds; ++round) {
    if (round % 2) meet<0><<<kBlocks, 1, 0, streams[0]>>>(flags, round);
    meet<1><<<kBlocks, 1, 0, streams[1]>>>(flags, round);
    if (round % 2 == 0) meet<0><<<kBlocks, 1, 0, streams[0]>>>(flags, round);
    Check(cudaDeviceSynchronize());
  }
  Expect(ValueAt(flags, 0) == kRounds, "meetings");
}

// The warm-up is the same launch, and finds the flag set.
template <void (*kKernel)(int*)>
void WaitsAfterWarmUp() {
  int* flag = OnDevice<int>({1});
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  Load(increase<0>);
  kKernel<<<4, 1, 0, streams[0]>>>(flag);
  Check(cudaDeviceSynchronize());
  Check(cudaMemset(flag, 0, sizeof(int)));
  Check(cudaDeviceSynchronize());
  kKernel<<<4, 1, 0, streams[0]>>>(flag);
  increase<0><<<1, 1, 0, streams[1]>>>(flag, 1);
  Expect(ValueAt(flag, 0) == 1, "released");
}

void WaitsOnlyLater() {
  volatile int* flag = PinnedZero();
  for (int i = 0; i < 10; ++i) await_if_asked<<<4, 1>>>(flag, false);
  await_if_asked<<<4, 1>>>(flag, true);
  *flag = 1;
  Expect(cudaDeviceSynchronize() == cudaSuccess, "released");
}

void WaitsOnAnotherFlag() {
  int* flags = Zeros(64);
  int* const raised = flags;
  int* const lowered = flags + 32;
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  increase<0><<<1, 1, 0, streams[0]>>>(raised, 1);
  for (int i = 0; i < 5; ++i) await_flag<<<4, 1, 0, streams[0]>>>(raised);
  await_flag<<<4, 1, 0, streams[0]>>>(lowered);
  increase<0><<<1, 1, 0, streams[1]>>>(lowered, 1);
  Expect(ValueAt(lowered, 0) == 1, "released");
}

// It comes first in the early turns, and last in the later ones.
void ThreadLaunchesProducer() {
  int* flag = Zeros();
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  Load(increase<0>, await_flag);
  for (int turn = 0; turn < 8; ++turn) {
    Check(cudaMemset(flag, 0, sizeof(int)));
    Check(cudaDeviceSynchronize());
    std::thread producer([&] {
      if (turn >= 4) std::this_thread::sleep_for(50ms);
      increase<0><<<1, 1, 0, streams[1]>>>(flag, 1);
    });
    if (turn < 4) producer.join();
    await_flag<<<4, 1, 0, streams[0]>>>(flag);
    if (turn >= 4) producer.join();
    Check(cudaDeviceSynchronize());
  }
  Expect(ValueAt(flag, 0) == 1, "released");
}

void ThreadReleasesByCopy() {
  int* flag = Zeros();
  volatile int* one = PinnedZero();
  *one = 1;
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  for (int turn = 0; turn < 10; ++turn) {
    Check(cudaMemset(flag, 0, sizeof(int)));
    Check(cudaDeviceSynchronize());
    std::thread releaser([&] {
      std::this_thread::sleep_for(20ms);
      Check(
          cudaMemcpyAsync(flag, const_cast<int*>(one), sizeof(int), cudaMemcpyDefault, streams[1]));
    });
    await_flag<<<4, 1, 0, streams[0]>>>(flag);
    releaser.join();
    Check(cudaDeviceSynchronize());
  }
  Expect(ValueAt(flag, 0) == 1, "released");
}

// It outlasts the time after which a profiler gives idle counters back.
void PersistentKernel() {
  int* sum = Zeros();
  volatile int* flag = PinnedZero();
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  Load(increase<1>, await_flag);
  increase<0><<<1, 1, 0, streams[1]>>>(sum, 1);
  await_flag<<<1, 1, 0, streams[0]>>>(flag);
  for (int i = 0; i < 25; ++i) {
    increase<1><<<1, 1, 0, streams[1]>>>(sum, 1);
    Check(cudaStreamSynchronize(streams[1]));
    std::this_thread::sleep_for(100ms);
  }
  *flag = 1;
  Expect(ValueAt(sum, 0) == 26, "served");
}

void BlocksWaitForOneAnother() {
  int* count = Zeros();
  void* arguments[] = {&count};
  Check(cudaLaunchCooperativeKernel(gather, 32, 32, arguments));
  Expect(ValueAt(count, 0) == 32 * 32, "gathered");
}

int main(int argc, char** argv) {
  return RunCase(argc, argv,
                 {{"value", StreamWaitsForValue},
                  {"host-function", HostFunctionWaits},
                  {"host-flag", KernelWaitsForHost},
                  {"other-context", OtherContextWaits},
                  {"kernel-of-other-context", KernelOfOtherContextWaits},
                  {"meet", KernelsMeet<1>},
                  {"meet-in-blocks", KernelsMeet<8>},
                  {"atomic", WaitsAfterWarmUp<await_atomically>},
                  {"callee", WaitsAfterWarmUp<await_in_callee>},
                  {"later", WaitsOnlyLater},
                  {"other-flag", WaitsOnAnotherFlag},
                  {"producer", ThreadLaunchesProducer},
                  {"copy", ThreadReleasesByCopy},
                  {"persistent", PersistentKernel},
                  {"grid-sync", BlocksWaitForOneAnother}});
}
