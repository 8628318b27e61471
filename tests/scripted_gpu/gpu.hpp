#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <cupti.h>

// A stand-in for NVIDIA's driver, CUPTI and NVML, in one library that goes by all their names. It
// has the habits measured on an H200, and aborts where the real ones crash.
//
// A kernel takes a buffer, a size and a seed. Its work is the size plus the number in the buffer. A
// unit of work takes 10 us and 1000 instructions, and adds 7 to every other counter. At 16384
// cycles a sample, it issues once at offset 0x10 and once at 0x20, where it also stalls three
// times. A copy or fill takes 1 ns for each byte.
//
// A script can shorten the unit, and add seeded noise of the size seen on an H100: times then vary
// by 3% and 0.3 us, one launch in 200 takes half as long again, and up to 9 instructions are added.
//
// While the flag is lowered, a kernel whose name begins with "spin", a wait for a value and a host
// function are stuck. Whoever then waits for the GPU without limit aborts, as it would hang.
//
// Enabling the counters and replay allocate, copy and fill, with records like the program's.
//
// SCRIPTED_GPU=none, denied or busy takes away the GPU, the permission or the counters. With hmm,
// the GPU reaches ordinary host memory. With crashing, the timer aborts as it starts, and
// with slow, it cannot keep up.
//
// The library in timer/ has a timer, for which SCRIPTED_TIMER must name a file. On that, a kernel
// with "stream" in its name reads 2000 bytes a nanosecond, which is 80% of DRAM's peak, and fills
// 10% of the issue slots. Any other fills 90%.
namespace scripted {

struct Kernel {
  std::string name;
};

struct Arguments {
  const uint64_t* buffer = nullptr;
  uint64_t size = 0;
  uint64_t seed = 0;
};

struct Node {
  Kernel* kernel = nullptr;
  Arguments arguments;
  uint32_t id = 0;
  std::vector<void*> pointers;
  int32_t blocks = 8;
  bool is_executables = false;
};
using Graph = std::vector<Node>;

// For the program.
uint64_t* Buffer(size_t which = 0);
uint64_t WorkDone();
void LoadModule(const std::string& cubin);
// A cubin in which the kernel does nothing.
std::string PlainModule(const std::string& kernel);
void SetFlag(bool is_raised);
// Only announces the call, as one about memory at this location or else about the latest graph.
void CallDriver(const std::string& name, CUmemLocation location);
void AddContext();
void SetUnitOfWork(uint64_t time_ns);
void AddNoise(uint32_t seed);
void SpoilNextRecord();
void UseStream(uint32_t stream);
void DropRecords(size_t count);
// As calls of the runtime, each of which makes a call of the driver.
void CallRuntime(const std::string& verb, uint64_t bytes);

// Between the parts.
struct Cost {
  uint64_t time_ns, instructions;
};
Cost CostOf(uint64_t work);
bool IsSetTo(const char* mode);
bool IsCapturing();
CUpti_CallbackId IdOfCall(const std::string& name);
void QueueWait();
void WaitForGpu();
void CallBack(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
void Observe(const Node& node, uint64_t work, uint32_t correlation, bool in_graph);
bool IsCounting();
bool IsSampling();
void SampleKernel(const Node& node, uint64_t work);
bool IsEnabled(CUpti_ActivityKind kind);
void TraceKernel(const Node& node, uint64_t time_ns, uint32_t correlation, bool in_graph);
void TraceCopy(CUpti_ActivityMemcpy5 copy, uint32_t correlation);
void TraceFill(uint64_t bytes, uint32_t correlation);
void TraceMemory(CUpti_ActivityMemoryOperationType operation, uint64_t bytes, uint32_t correlation);
void AwaitIdle();
// Tests run side by side, and each needs a GPU of its own for its timer.
int PciDomain();
bool TakeCounters();
void ReturnCounters();
void ShowToTimer(const Kernel& kernel, uint64_t begin_ns, uint64_t end_ns);
bool HoldsSamples(const uint8_t* image);
double SampleOf(const uint8_t* image, size_t sample, std::string_view counter);

}  // namespace scripted
