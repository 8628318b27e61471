#include "roof/nvidia/ptx.hpp"

#include <array>
#include <vector>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::roof::nvidia {
namespace {

constexpr unsigned kBlockSize = 256;
constexpr int kVectorBytes = 16;
constexpr int kRowBytes = kBlockSize * kVectorBytes;  // One access by each thread of a block.
constexpr int kRows = 4;                              // In one iteration of a loop.

template <typename Line>
std::string Repeat(int count, Line line) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line(i);
  return text;
}

// "{%d4, %d5, %d6, %d7}", or a lone register.
std::string Registers(std::string_view name, int first, int count) {
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) names[i] = Format("%{}{}", name, first + i);
  return count == 1 ? names[0] : Format("{{{}}}", Join(names, ", "));
}

// `body` finds the address of its thread's vector of the first row in %own. What it folds into %sum
// is stored unless it is 0, as it always is; the compiler cannot know that, and keeps the work.
std::string Module(const PtxTarget& target, unsigned block_size, std::string_view body) {
  return Format(R"(.version {}
.target {}
.address_size 64
.visible .entry {}(.param .u64 buffer, .param .u32 iterations) .maxntid {}, 1, 1 {{
.reg .pred %p;
.reg .b32 %thread, %block, %left, %sum;
.reg .b64 %own, %at;
mov.u32 %thread, %tid.x;
mov.u32 %block, %ctaid.x;
mov.b32 %sum, 0;
ld.param.u32 %left, [iterations];
ld.param.u64 %own, [buffer];
cvta.to.global.u64 %own, %own;
mad.wide.u32 %own, %thread, {}, %own;
{}setp.ne.b32 %p, %sum, 0;
@%p st.global.b32 [%own], %sum;
ret;
}}
)",
                target.version, target.arch, kEntryPoint, block_size, kVectorBytes, body);
}

std::string Loop(std::string_view body) {
  return Format(R"(again:
.pragma "nounroll";
{}sub.u32 %left, %left, 1;
setp.ne.u32 %p, %left, 0;
@%p bra.uni again;
)",
                body);
}

std::string Fold(std::string_view name, int count) {
  return Repeat(count, [&](int i) { return Format("xor.b32 %sum, %sum, %{}{};\n", name, i); });
}

std::string LoadRows(std::string_view load, std::string_view address, int rows) {
  return Repeat(rows, [&](int row) {
    return Format("{}.v4.b32 {}, [%{}+{}];\n", load, Registers("v", 4 * row, 4), address,
                  row * kRowBytes);
  });
}

// Touches `rows` rows from %at; a copy goes to %at + %distance.
std::string AccessRows(Access access, std::string_view load, int rows) {
  const std::string stores = Repeat(rows, [&](int row) {
    return Format("st.global.v4.b32 [%at+{}], {};\n", row * kRowBytes,
                  access == Access::kCopy ? Registers("v", 4 * row, 4) : "{0, 0, 0, 0}");
  });
  const std::string loads = LoadRows(load, "at", rows);
  if (access == Access::kRead) return loads + Fold("v", 4 * rows);
  return access == Access::kCopy ? loads + "add.u64 %at, %at, %distance;\n" + stores : stores;
}

Kernel MemoryKernel(Access access, int rows, std::string_view body) {
  constexpr std::array kMethods = {"read", "write", "copy"};
  return {.method = kMethods[static_cast<size_t>(access)],
          .source = Module({}, kBlockSize,
                           Format(".reg .b32 %v<{}>;\n.reg .b64 %distance;\n{}", 4 * rows, body)),
          .group_size = kBlockSize,
          .work = (access == Access::kCopy ? 2.0 : 1.0) * rows * kVectorBytes};
}

Kernel CacheKernel(Access access, std::string_view load, size_t window_bytes) {
  // The top bits of a linear congruential sequence, which starts from the block's number.
  const std::string pick = Format(R"(mad.lo.u32 %block, %block, 1664525, 1013904223;
mul.hi.u32 %piece, %block, {};
mad.wide.u32 %at, %piece, {}, %own;
)",
                                  window_bytes / (kRows * kRowBytes), kRows * kRowBytes);
  return MemoryKernel(access, kRows,
                      Format(".reg .b32 %piece;\nmov.u64 %distance, {};\n{}", window_bytes,
                             Loop(pick + AccessRows(access, load, kRows))));
}

// Each from a place of its own, or the compiler would see that they are equal.
std::string LoadRegisters(std::string_view name, int bits, int count, int first_slot) {
  return Format(".reg .b{} %{}<{}>;\n", bits, name, count) + Repeat(count, [&](int i) {
           return Format("ld.global.b{} %{}{}, [%own+{}];\n", bits, name, i, 8 * (first_slot + i));
         });
}

std::string FoldWide(int count) {
  return ".reg .b32 %half<2>;\n" + Repeat(count, [](int i) {
           return Format("mov.b64 {{%half0, %half1}}, %d{};\n{}", i, Fold("half", 2));
         });
}

}  // namespace

Kernel DramKernel(Access access, int vectors_per_thread) {
  const std::string place = Format(R"(.reg .b32 %blocks;
mov.u32 %blocks, %nctaid.x;
mul.wide.u32 %distance, %blocks, {0};
mad.wide.u32 %at, %block, {0}, %own;
)",
                                   vectors_per_thread * kRowBytes);
  Kernel kernel = MemoryKernel(access, vectors_per_thread,
                               place + AccessRows(access, "ld.global.cg", vectors_per_thread));
  kernel.streams = true;
  return kernel;
}

Kernel L2Kernel(Access access, size_t window_bytes) {
  return CacheKernel(access, "ld.global.cg", window_bytes);
}

Kernel L1Kernel() { return CacheKernel(Access::kRead, "ld.global.ca", 2 * kRows * kRowBytes); }

Kernel SharedMemoryKernel() {
  const std::string clear = Repeat(kRows, [](int row) {
    return Format("st.volatile.shared.v4.b32 [%slot+{}], {{0, 0, 0, 0}};\n", row * kRowBytes);
  });
  return MemoryKernel(
      Access::kRead, kRows,
      Format(R"(.shared .align 16 .b8 tile[{}];
.reg .b32 %slot;
mov.u32 %slot, tile;
mad.lo.u32 %slot, %thread, {}, %slot;
{}{})",
             kRows * kRowBytes, kVectorBytes, clear,
             Loop(LoadRows("ld.volatile.shared", "slot", kRows) + Fold("v", 4 * kRows))));
}

Kernel ArithmeticKernel(const Arithmetic& arithmetic) {
  constexpr int kInputs = 8;
  constexpr int kChains = 8;
  const int width = arithmetic.accumulator_registers;
  const int registers = kChains * width;
  const std::vector<std::string_view> parts = Split(arithmetic.operands, '$');
  const std::string instructions = Repeat(arithmetic.per_iteration, [&](int i) {
    const std::string accumulator = Registers("d", i % kChains * width, width);
    return Format("{} {};\n", arithmetic.opcode, Join({parts.begin(), parts.end()}, accumulator));
  });
  const std::string body = LoadRegisters("a", arithmetic.bits, kInputs, 0) +
                           LoadRegisters("d", arithmetic.bits, registers, kInputs) +
                           Loop(instructions) +
                           (arithmetic.bits == 64 ? FoldWide(registers) : Fold("d", registers));
  return {.method = std::string(arithmetic.opcode),
          .source = Module(arithmetic.target, kBlockSize, body),
          .group_size = kBlockSize,
          .work = arithmetic.operations * arithmetic.per_iteration};
}

Kernel WarpgroupKernel(int depth, std::string_view types, std::string_view last_operands) {
  constexpr unsigned kThreads = 128;
  constexpr int kAccumulators = 64 * 256 / kThreads;
  constexpr int kProducts = 8;
  // The right-hand matrix: 256 rows of 128 bytes, swizzled, in groups of 8 that lie 1024 apart.
  constexpr int kTileBytes = 256 * 128;
  constexpr uint64_t kLayout = uint64_t{1} << 62 | uint64_t{1024 / 16} << 32 | 1 << 16;

  const std::string clear = Repeat(kTileBytes / (kThreads * kVectorBytes), [](int row) {
    return Format("st.shared.v4.b32 [%slot+{}], {{0, 0, 0, 0}};\n", row * kThreads * kVectorBytes);
  });
  const std::string tile = Format(R"(.shared .align 1024 .b8 tile[{}];
.reg .b32 %slot;
.reg .b64 %matrix;
mov.u32 %slot, tile;
cvt.u64.u32 %matrix, %slot;
bfe.u64 %matrix, %matrix, 4, 14;
or.b64 %matrix, %matrix, {:#x};
mad.lo.u32 %slot, %thread, {}, %slot;
{}fence.proxy.async;
bar.sync 0;
)",
                                  kTileBytes, kLayout, kVectorBytes, clear);
  const std::string products = Repeat(kProducts, [&](int) {
    return Format("wgmma.mma_async.sync.aligned.m64n256k{}.{} {}, {}, %matrix, {};\n", depth, types,
                  Registers("d", 0, kAccumulators), Registers("a", 0, 4), last_operands);
  });
  const std::string body =
      tile + LoadRegisters("a", 32, 4, 0) + LoadRegisters("d", 32, kAccumulators, 4) +
      Loop(Format("wgmma.fence.sync.aligned;\n{}wgmma.commit_group.sync.aligned;\n"
                  "wgmma.wait_group.sync.aligned 0;\n",
                  products)) +
      Fold("d", kAccumulators);
  return {.method = Format("wgmma.m64n256k{}.{}", depth, types),
          .source = Module({"8.0", "sm_90a"}, kThreads, body),
          .group_size = kThreads,
          .work = 2.0 * kAccumulators * depth * kProducts};
}

}  // namespace ridge::roof::nvidia
