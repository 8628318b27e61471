// The bodies of the benchmark kernels for AMD GPUs. HIPRTC compiles this text followed by one entry
// point that calls one of them (kernels.cpp). It includes nothing, so that a plain clang can too.
#define ROOF_DEVICE __attribute__((device, always_inline)) inline
#define ROOF_KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256))) void

namespace bodies {

template <typename T, int N>
using Vec = T __attribute__((ext_vector_type(N)));
using Chunk = Vec<unsigned, 4>;  // The widest access.
using Size = unsigned long long;

constexpr unsigned kGroupSize = 256;
constexpr unsigned kRowBytes = kGroupSize * sizeof(Chunk);
constexpr int kRows = 4;
constexpr int kVectorInstructions = 256;
constexpr int kMatrixInstructions = 16;

ROOF_DEVICE unsigned Item() { return __builtin_amdgcn_workitem_id_x(); }
ROOF_DEVICE unsigned Group() { return __builtin_amdgcn_workgroup_id_x(); }

// Stores the result unless it is 0. It always is, but the compiler cannot know and keeps the work.
template <typename T>
ROOF_DEVICE void Keep(const T& result, void* buffer) {
  unsigned words[sizeof(T) / 4];
  __builtin_memcpy(words, &result, sizeof(T));
  unsigned any = 0;
  for (unsigned word : words) any |= word;
  if (any != 0) static_cast<unsigned*>(buffer)[Item()] = any;
}

// Each slot is another place, or the compiler would see that the values are equal.
template <typename T>
ROOF_DEVICE T Input(const void* buffer, int slot) {
  return static_cast<const T*>(buffer)[slot * kGroupSize + Item()];
}

template <bool kNontemporal>
ROOF_DEVICE void DramRead(void* buffer) {
  const Chunk* own = static_cast<Chunk*>(buffer) + Size{Group()} * kRows * kGroupSize + Item();
  Chunk sum = 0;
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
    if constexpr (kNontemporal) {
      sum ^= __builtin_nontemporal_load(own + row * kGroupSize);
    } else {
      sum ^= own[row * kGroupSize];
    }
  }
  Keep(sum, buffer);
}

ROOF_DEVICE void DramWrite(void* buffer) {
  Chunk* own = static_cast<Chunk*>(buffer) + Size{Group()} * kRows * kGroupSize + Item();
#pragma unroll
  for (int row = 0; row < kRows; ++row) own[row * kGroupSize] = 0;
}

// From the first half of each group's piece to the second.
ROOF_DEVICE void DramCopy(void* buffer) {
  Chunk* own = static_cast<Chunk*>(buffer) + Size{Group()} * kRows * kGroupSize + Item();
#pragma unroll
  for (int row = 0; row < kRows / 2; ++row) {
    __builtin_nontemporal_store(__builtin_nontemporal_load(own + row * kGroupSize),
                                own + (row + kRows / 2) * kGroupSize);
  }
}

// Groups pick rows of a window at random, so the window's size decides which cache serves them.
template <unsigned kWindowBytes>
ROOF_DEVICE void CacheRead(void* buffer, unsigned iterations) {
  const Chunk* own = static_cast<Chunk*>(buffer) + Item();
  unsigned random = Group();
  Chunk sum = 0;
#pragma nounroll
  for (; iterations > 0; --iterations) {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      random = random * 1664525 + 1013904223;
      sum ^= own[(Size{random} * (kWindowBytes / kRowBytes) >> 32) * kGroupSize];
    }
  }
  Keep(sum, buffer);
}

ROOF_DEVICE void LdsRead(void* buffer, unsigned iterations) {
  __attribute__((shared)) Chunk tile[kGroupSize];
  tile[Item()] = Input<Chunk>(buffer, 0);
  const auto* own = (const volatile __attribute__((address_space(3))) Chunk*)&tile[Item()];
  Chunk sum = 0;
#pragma nounroll
  for (; iterations > 0; --iterations) {
#pragma unroll
    for (int row = 0; row < kRows; ++row) sum ^= *own;
  }
  Keep(sum, buffer);
}

// Applies `step(accumulator, a, b)` kCount times an iteration, to kChains accumulators in turn.
template <typename Accumulator, typename Operand, int kChains, int kCount, typename Step>
ROOF_DEVICE void Repeat(void* buffer, unsigned iterations, Step step) {
  const Operand a = Input<Operand>(buffer, kChains);
  const Operand b = Input<Operand>(buffer, kChains + 1);
  Accumulator chains[kChains];
#pragma unroll
  for (int i = 0; i < kChains; ++i) chains[i] = Input<Accumulator>(buffer, i);
#pragma nounroll
  for (; iterations > 0; --iterations) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) step(chains[i % kChains], a, b);
  }
#pragma unroll
  for (int i = 0; i < kChains; ++i) Keep(chains[i], buffer);
}

}  // namespace bodies

// In `instruction`, %0 is the accumulator and %1 and %2 are inputs. Clobbered registers follow it.
#define ROOF_VECTOR(Accumulator, Operand, instruction, ...)                 \
  Repeat<Accumulator, Operand, 8, kVectorInstructions>(                     \
      buffer, iterations, [](Accumulator& d, Operand a, Operand b) {        \
        asm volatile(instruction : "+v"(d) : "v"(a), "v"(b) : __VA_ARGS__); \
      })

// Through a builtin, so that the compiler adds the waits that matrix instructions need.
#define ROOF_MATRIX(builtin, Accumulator, Operand, ...) \
  Repeat<Accumulator, Operand, 2, kMatrixInstructions>( \
      buffer, iterations,                               \
      [](Accumulator& d, Operand a, Operand b) { d = builtin(a, b, d, __VA_ARGS__); })
