#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "isa/module.hpp"

// What an instruction does, in the same terms for every vendor.
namespace ridge::isa {

enum class Kind : uint8_t {
  kVector,
  kMatrix,
  kScalar,
  kMemory,
  kLds,
  kScratch,
  kConstant,  // A load through the scalar or constant cache.
  kBranch,
  kBarrier,
  kWait,
  kNop,
};
inline constexpr auto kKindNames =
    std::to_array<std::string_view>({"vector", "matrix", "scalar", "memory", "lds", "scratch",
                                     "constant", "branch", "barrier", "wait", "nop"});

inline std::string_view Name(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

enum class Flow : uint8_t {
  kNext,
  kJump,
  kFork,  // To the target or on: a conditional branch, or a call within the function.
  kCall,  // Of another function.
  kIndirect,
  kEnd,
};

// What sets an instruction apart from others of its kind.
enum class Trait : uint8_t {
  kPlain,
  kAtomic,
  kFp32,
  kFp64,
  kWidening,   // From FP32 to FP64.
  kNarrowing,  // From FP64 to FP32.
  // One instruction in each of the sequences that compilers divide with.
  kFloatDivision,
  kFp64Division,
  kIntegerDivision,
  kLaneWrite,  // Of a scalar into a fixed lane of a vector register.
  kLaneRead,
};

// Vector registers, then accumulation registers.
inline constexpr size_t kRegisterCount = 512;
inline constexpr uint16_t kFirstAgpr = 256;

struct RegisterRange {
  uint16_t first = 0;
  uint8_t count = 0;
  bool is_read : 1 = false;
  bool is_written : 1 = false;

  [[nodiscard]] uint32_t End() const { return first + count; }
};

// Results that take a while come back through queues: AMD's counters, or NVIDIA's scoreboards.
inline constexpr size_t kQueueCount = 6;
inline constexpr uint8_t kNoQueue = kQueueCount;
inline constexpr uint8_t kAnyNumber = UINT8_MAX;

// The cycles that a wave running alone takes to issue most instructions.
inline constexpr uint16_t kIssueCycles = 4;

struct Operation {
  Kind kind = Kind::kVector;
  Flow flow = Flow::kNext;
  Trait trait = Trait::kPlain;
  uint8_t register_count = 0;
  std::array<RegisterRange, 6> registers;
  uint16_t cycles = kIssueCycles;

  bool is_load : 1 = false;
  bool is_store : 1 = false;
  bool is_indexed : 1 = false;  // A scratch address that is not a fixed place in the frame.
  bool is_spill : 1 = false;
  // The text does not say what waits for it, so the first use of its result is taken to.
  bool is_awaited_by_use : 1 = false;
  // It is waited for as part of the next operation of its queue, which commits such copies.
  bool joins_next : 1 = false;
  bool waits : 1 = false;
  uint8_t bytes = 0;  // For each lane; 0 if they are not one stretch that could be widened.
  uint8_t queue = kNoQueue;
  // If it `waits`: how many operations may be left in each queue.
  std::array<uint8_t, kQueueCount> allowed{kAnyNumber, kAnyNumber, kAnyNumber,
                                           kAnyNumber, kAnyNumber, kAnyNumber};

  InstructionIndex target = kNone;
  // Accesses with the same `base` are `offset` apart, while their address registers are unchanged.
  uint32_t base = 0;
  int32_t offset = 0;

  [[nodiscard]] std::span<const RegisterRange> Registers() const {
    return {registers.data(), register_count};
  }

  void AddRegisters(uint32_t first, uint32_t count, bool is_read, bool is_written) {
    if (register_count == registers.size() || count > UINT8_MAX || first >= kRegisterCount ||
        first + count > kRegisterCount) {
      return;
    }
    registers[register_count++] = {static_cast<uint16_t>(first), static_cast<uint8_t>(count),
                                   is_read, is_written};
  }

  void WaitFor(size_t waited_queue, uint32_t left) {
    waits = true;
    allowed[waited_queue] = left < kAnyNumber ? left : kAnyNumber;
  }
};

// Sets `is_spill` on the accesses to scratch memory that save or restore registers; the others are
// to arrays on the stack. Returns false if that took a guess, as the input does not say.
bool ClassifyScratch(const Function& function, std::span<Operation> operations);

}  // namespace ridge::isa
