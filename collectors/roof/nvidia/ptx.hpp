#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "roof/kernel.hpp"

// Writes benchmark kernels in PTX, which the driver compiles. Each function fills in all of the
// Kernel but its ceiling and its peak.
namespace ridge::roof::nvidia {

// The oldest that has a kernel's instructions, so that old drivers take it too.
struct PtxTarget {
  std::string_view version = "6.3";
  std::string_view arch = "sm_75";
};

enum class Access : uint8_t { kRead, kWrite, kCopy };

Kernel DramKernel(Access access, int vectors_per_thread);

// Blocks pick pieces of a window at random. Its size is a power of two that the cache holds.
Kernel L2Kernel(Access access, size_t window_bytes);
Kernel L1Kernel();

Kernel SharedMemoryKernel();

// One instruction, repeated on independent accumulators.
struct Arithmetic {
  std::string_view opcode;
  // `$` stands for the accumulator, and %a0 to %a7 are inputs of the same width.
  std::string_view operands;
  double operations = 2;  // Of one thread.
  int bits = 32;
  int accumulator_registers = 1;
  PtxTarget target;
  int per_iteration = 512;
};
Kernel ArithmeticKernel(const Arithmetic& arithmetic);

// Hopper's asynchronous product of a 64 x `depth` and a `depth` x 256 matrix.
Kernel WarpgroupKernel(int depth, std::string_view types, std::string_view last_operands);

}  // namespace ridge::roof::nvidia
