#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <cupti.h>

// A stand-in for NVIDIA's driver and CUPTI, in one library that goes by both their names. It has
// the habits measured on an H200, and aborts where the real ones crash.
//
// A kernel takes a buffer, a size and a seed. Its work is the size plus the number in the buffer. A
// unit of work takes 10 us and 1000 instructions, and adds 7 to every other counter.
//
// SCRIPTED_GPU=none, denied or busy takes away the GPU, the permission or the counters.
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
};
using Graph = std::vector<Node>;

// For the program.
uint64_t* Buffer();
uint64_t WorkDone();
void LoadModule(const std::string& cubin);

// Between the two halves.
bool IsSetTo(const char* mode);
bool IsCapturing();
void CallBack(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
void Observe(const Node& node, uint64_t work, uint32_t correlation, bool in_graph);

}  // namespace scripted
