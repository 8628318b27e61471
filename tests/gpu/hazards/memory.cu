// Memory that replay would not restore, or that others write to meanwhile. The cases whose names
// begin with "safe" have neither, and launch one kernel once.

#include <array>
#include <atomic>
#include <cstring>
#include <future>

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hazard.cuh"

__device__ int device_variable;

__global__ void increase_through(int** where) { **where += 1; }

__global__ void increase_surface(cudaSurfaceObject_t surface, int* result) {
  *result = surf2Dread<int>(surface, 0, 0) + 1;
  surf2Dwrite(*result, surface, 0, 0);
}

// The heap has room for one such block, and no more.
__global__ void allocate(int* succeeded) { *succeeded = malloc(5 << 20) != nullptr; }

void IncreaseOnce(int* value) {
  Check(cudaMemset(value, 0, sizeof(int)));
  increase<<<1, 1>>>(value, 1);
  Check(cudaDeviceSynchronize());
  int result = 0;
  Check(cudaMemcpy(&result, value, sizeof(int), cudaMemcpyDefault));
  Expect(result == 1, "one increase");
}

constexpr size_t kMappedBytes = 2 << 20;

int* Map(CUmemLocationType place, int gpus = 1) {
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = place;
  CUmemGenericAllocationHandle memory = 0;
  CUdeviceptr address = 0;
  Check(cudaFree(nullptr));
  Require(cuMemCreate(&memory, kMappedBytes, &kind, 0) == CUDA_SUCCESS, "such memory");
  Check(cuMemAddressReserve(&address, kMappedBytes, 0, 0, 0));
  Check(cuMemMap(address, kMappedBytes, 0, memory, 0));
  for (int gpu = 0; gpu < gpus; ++gpu) {
    const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, gpu},
                                    CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    Check(cuMemSetAccess(address, kMappedBytes, &access, 1));
  }
  return reinterpret_cast<int*>(address);
}

cudaMemPool_t NewPool(cudaMemLocationType place, cudaMemAllocationHandleType handles) {
  cudaMemPoolProps kind{};
  kind.allocType = cudaMemAllocationTypePinned;
  kind.handleTypes = handles;
  kind.location.type = place;
  cudaMemPool_t pool = nullptr;
  Require(cudaMemPoolCreate(&pool, &kind) == cudaSuccess, "such pools");
  return pool;
}

void OpenToGpu(cudaMemPool_t pool) {
  const cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 0},
                                    cudaMemAccessFlagsProtReadWrite};
  Check(cudaMemPoolSetAccess(pool, &access, 1));
}

int* AllocateFrom(cudaMemPool_t pool) {
  int* value = nullptr;
  Check(cudaMallocFromPoolAsync(&value, sizeof(int), pool, nullptr));
  Check(cudaMemset(value, 0, sizeof(int)));
  Check(cudaDeviceSynchronize());
  return value;
}

void SafeManaged() {
  int* value = nullptr;
  Check(cudaMallocManaged(&value, sizeof(int)));
  IncreaseOnce(value);
}

void SafeVariable() {
  void* value = nullptr;
  Check(cudaGetSymbolAddress(&value, device_variable));
  IncreaseOnce(static_cast<int*>(value));
}

void SafeSurface() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  cudaArray_t& array = resource.res.array.array;
  Check(cudaMallocArray(&array, &format, 1, 1, cudaArraySurfaceLoadStore));
  const int zero = 0;
  Check(cudaMemcpy2DToArray(array, 0, 0, &zero, sizeof zero, sizeof zero, 1, cudaMemcpyDefault));
  cudaSurfaceObject_t surface = 0;
  Check(cudaCreateSurfaceObject(&surface, &resource));
  int* result = Zeros();
  increase_surface<<<1, 1>>>(surface, result);
  Expect(ValueAt(result, 0) == 1, "one increase");
}

void SafeBesideIdleThread() {
  std::promise<void> done;
  std::thread idle([&] { done.get_future().wait(); });
  IncreaseOnce(const_cast<int*>(PinnedZero()));
  done.set_value();
  idle.join();
}

void PoolOnHost() {
  const cudaMemPool_t pool = NewPool(cudaMemLocationTypeHostNuma, cudaMemHandleTypeNone);
  OpenToGpu(pool);
  IncreaseOnce(AllocateFrom(pool));
}

void OrdinaryHostMemory() {
  Require(Has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS), "GPU that reaches ordinary memory");
  static int value = 0;
  increase_through<<<1, 1>>>(OnDevice<int*>({&value}));
  Check(cudaDeviceSynchronize());
  Expect(value == 1, "one increase");
}

void DeviceHeap() {
  int* succeeded = Zeros();
  allocate<<<1, 1>>>(succeeded);
  Expect(ValueAt(succeeded, 0) == 1, "allocation");
}

// In memory that a child process shares.
struct Signals {
  std::atomic<bool> started;
  std::atomic<bool> done;
};

template <typename T>
T* SharedWithChildren() {
  return static_cast<T*>(
      mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

// Counts in `*value` until told to stop, and returns whether no count was undone.
bool KeepCounting(int* value, Signals& signals) {
  const cudaStream_t stream = NewStream();
  bool kept = true;
  for (int count = 0; !signals.done;) {
    int found = 0;
    Check(cudaMemcpyAsync(&found, value, sizeof found, cudaMemcpyDefault, stream));
    Check(cudaStreamSynchronize(stream));
    kept = kept && found == count++;
    Check(cudaMemcpyAsync(value, &count, sizeof count, cudaMemcpyDefault, stream));
    signals.started = true;
  }
  return kept;
}

void LaunchMeanwhile(Signals& signals) {
  while (!signals.started) continue;
  LaunchNewKernels();
  signals.done = true;
}

void ExpectChildSucceeds() {
  int status = -1;
  wait(&status);
  Expect(status == 0, "the other process's writes");
}

// A message that carries a file descriptor.
struct Parcel {
  cudaMemPoolPtrExportData pointer{};
  iovec part = {&pointer, sizeof pointer};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message = {nullptr, 0, &part, 1, control.data(), control.size(), 0};

  Parcel() { *CMSG_FIRSTHDR(&message) = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}; }
  int* File() { return reinterpret_cast<int*>(CMSG_DATA(CMSG_FIRSTHDR(&message))); }
};

void PoolSharedWithProcess() {
  constexpr auto kAsFile = cudaMemHandleTypePosixFileDescriptor;
  Signals& signals = *SharedWithChildren<Signals>();
  int sockets[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
  Parcel parcel;
  if (fork() == 0) {
    close(sockets[0]);
    if (recvmsg(sockets[1], &parcel.message, 0) <= 0) std::exit(1);
    cudaMemPool_t pool = nullptr;
    void* value = nullptr;
    Check(cudaMemPoolImportFromShareableHandle(
        &pool, reinterpret_cast<void*>(intptr_t{*parcel.File()}), kAsFile, 0));
    OpenToGpu(pool);
    Check(cudaMemPoolImportPointer(&value, pool, &parcel.pointer));
    std::exit(KeepCounting(static_cast<int*>(value), signals) ? 0 : 1);
  }
  const cudaMemPool_t pool = NewPool(cudaMemLocationTypeDevice, kAsFile);
  Check(cudaMemPoolExportToShareableHandle(parcel.File(), pool, kAsFile, 0));
  Check(cudaMemPoolExportPointer(&parcel.pointer, AllocateFrom(pool)));
  sendmsg(sockets[0], &parcel.message, 0);
  LaunchMeanwhile(signals);
  ExpectChildSucceeds();
}

void RegisteredMemoryOfTwoProcesses() {
  Signals& signals = *SharedWithChildren<Signals>();
  volatile uint64_t* tally = SharedWithChildren<uint64_t>();
  if (fork() == 0) {
    uint64_t increments = 0;
    for (signals.started = true; !signals.done; ++increments) *tally = *tally + 1;
    std::exit(*tally == increments ? 0 : 1);
  }
  Require(cudaHostRegister(const_cast<uint64_t*>(tally), sizeof *tally, 0) == cudaSuccess,
          "registration of shared memory");
  LaunchMeanwhile(signals);
  ExpectChildSucceeds();
}

void CountOnGpuMeanwhile(int gpu, int* value) {
  Signals signals{};
  std::future<bool> kept = std::async(std::launch::async, [&] {
    Check(cudaSetDevice(gpu));
    return KeepCounting(value, signals);
  });
  LaunchMeanwhile(signals);
  Expect(kept.get(), "the other thread's copies");
}

void PeerWrites() {
  int reaches = 0;
  Require(cudaDeviceCanAccessPeer(&reaches, 1, 0) == cudaSuccess && reaches, "second GPU");
  int* value = Map(CU_MEM_LOCATION_TYPE_DEVICE, 2);
  Check(cudaMemset(value, 0, sizeof(int)));
  Check(cudaDeviceSynchronize());
  CountOnGpuMeanwhile(1, value);
}

// With `kPinsLate`, its memory appears while the first launch is being prepared.
template <bool kPinsLate>
void ThreadWakesToWrite() {
  std::atomic<bool> done = false;
  int increments = 0;
  Check(cudaFree(nullptr));
  volatile int* tally = kPinsLate ? nullptr : PinnedZero();
  std::thread writer([&] {
    std::this_thread::sleep_for(50ms);
    if (kPinsLate) tally = PinnedZero();
    for (; !done; ++increments) {
      *tally = *tally + 1;
      std::this_thread::sleep_for(2ms);
    }
  });
  LaunchNewKernels();
  done = true;
  writer.join();
  Expect(*tally == increments, "pinned memory");
}

// No network card or graphics context writes here, so these two only make the first call of such a
// program. The tests check that it is enough to withhold replay.
void HandleForNetworkCard() {
  Require(Has(CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED), "dma-buf");
  int* values = Zeros(kMappedBytes / sizeof(int));
  int file = -1;
  Require(cuMemGetHandleForAddressRange(&file, reinterpret_cast<CUdeviceptr>(values), kMappedBytes,
                                        CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0) == CUDA_SUCCESS,
          "dma-buf");
  IncreaseOnce(values);
}

void GraphicsResources() {
  int* value = Zeros();
  cuGraphicsMapResources(0, nullptr, nullptr);
  IncreaseOnce(value);
}

int main(int argc, char** argv) {
  return RunCase(
      argc, argv,
      {{"safe-malloc", [] { IncreaseOnce(Zeros()); }},
       {"safe-mapped", [] { IncreaseOnce(Map(CU_MEM_LOCATION_TYPE_DEVICE)); }},
       {"safe-pool",
        [] {
          IncreaseOnce(AllocateFrom(NewPool(cudaMemLocationTypeDevice, cudaMemHandleTypeNone)));
        }},
       {"safe-managed", SafeManaged},
       {"safe-variable", SafeVariable},
       {"safe-surface", SafeSurface},
       {"safe-idle-thread", SafeBesideIdleThread},
       {"mapped-on-host", [] { IncreaseOnce(Map(CU_MEM_LOCATION_TYPE_HOST_NUMA)); }},
       {"pool-on-host", PoolOnHost},
       {"ordinary", OrdinaryHostMemory},
       {"heap", DeviceHeap},
       {"shared-pool", PoolSharedWithProcess},
       {"registered", RegisteredMemoryOfTwoProcesses},
       {"copying-thread", [] { CountOnGpuMeanwhile(0, Zeros()); }},
       {"peer", PeerWrites},
       {"sleeping-thread", ThreadWakesToWrite<false>},
       {"late-thread", ThreadWakesToWrite<true>},
       {"rdma", HandleForNetworkCard},
       {"graphics", GraphicsResources}});
}
