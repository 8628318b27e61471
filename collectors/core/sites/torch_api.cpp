#include "core/sites/torch_api.hpp"

#include <algorithm>
#include <array>

#include <dlfcn.h>

#include "core/sites/loaded_files.hpp"
#include "python/layout.hpp"

namespace ridge::collector {
namespace {

using python::FieldAt;

constexpr uint64_t kNewestVersion = 0x020e;  // 2.14, as the top of its ABI version has it.
constexpr size_t kInlineSizes = 5;

const char* BytesOf(const TorchCall& call) { return reinterpret_cast<const char*>(&call); }

}  // namespace

// at::RecordFunctionCallback.
struct TorchApi::Observer {
  OnStart on_start = nullptr;
  OnEnd on_end = nullptr;
  double probability = 1;
  std::array<bool, 10> scopes{};
  bool needs_inputs = false;
  bool needs_outputs = false;
  bool needs_ids = false;
};

std::optional<TorchApi> TorchApi::Load(const std::string& libtorch_cpu) {
  void* const library = dlopen(libtorch_cpu.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (!library) return std::nullopt;
  // Releases before 2.9 do not say which they are. Those before 2.2 lack the second function.
  uint64_t (*version)() = nullptr;
  const bool is_known = FindSymbol(library, "aoti_torch_abi_version", version)
                            ? version() >> 48 <= kNewestVersion
                            : dlsym(library, "aoti_torch_get_sizes") != nullptr;
  TorchApi api;
  const bool is_usable =
      is_known &&
      FindSymbol(library, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE", api.add_) &&
      FindSymbol(library, "_ZN2at15disableCallbackEm", api.disable_) &&
      FindSymbol(library, "_ZN2at16reenableCallbackEm", api.reenable_) &&
      FindSymbol(library, "_ZNK2at14RecordFunction4nameEv", api.name_) &&
      FindSymbol(library, "_ZN2at15sequence_number4peekEv", api.next_sequence_) &&
      FindSymbol(library, "_ZN2at14RecordFunction15currentThreadIdEv", api.this_thread_) &&
      FindSymbol(library, "_ZN3c1019UndefinedTensorImpl10_singletonE", api.undefined_tensor_) &&
      api.FindFields(library);
  return is_usable ? std::optional(api) : std::nullopt;
}

bool TorchApi::FindFields(void* library) {
  using Sizes = struct {
    const char* first;
    size_t count;
  };
  void (*construct)(void*, uint8_t scope) = nullptr;
  void (*destroy)(void*) = nullptr;
  Sizes (*sizes_of)(const char*) = nullptr;
  if (!FindSymbol(library, "_ZN2at14RecordFunctionC1ENS_11RecordScopeE", construct) ||
      !FindSymbol(library, "_ZN2at14RecordFunctionD1Ev", destroy) ||
      !FindSymbol(library, "_ZNK3c1010TensorImpl12sizes_customEv", sizes_of)) {
    return false;
  }
  const Sizes sizes = sizes_of(undefined_tensor_);
  sizes_at_ = sizes.first - undefined_tensor_;
  if (sizes_at_ - 8 > 256 || FieldAt(undefined_tensor_, sizes_at_ - 8) != sizes.count) return false;

  // A new call's first -1 is its sequence. Then come the inputs, from 2.5 on a hash map whose first
  // word points to its last, and the outputs.
  constexpr uint8_t kUnobservedScope = 5;
  constexpr size_t kMapWords = 7;
  std::array<uint64_t, 256> words{};
  construct(words.data(), kUnobservedScope);
  const size_t sequence = std::find(words.begin(), words.begin() + 128, UINT64_MAX) - words.begin();
  size_t outputs = sequence + 3;
  if (words[outputs] == reinterpret_cast<uintptr_t>(&words[outputs + kMapWords - 1]))
    outputs += kMapWords;
  // After the forward thread come a handle, a flag, and the next -1.
  const bool is_as_expected = sequence < 128 && words[outputs + 6] == UINT64_MAX;
  destroy(words.data());
  sequence_at_ = 8 * sequence;
  forward_thread_at_ = 8 * (outputs + 3);
  return is_as_expected;
}

uint64_t TorchApi::Observe(Scope scope, OnStart on_start, OnEnd on_end) const {
  Observer observer{
      .on_start = on_start, .on_end = on_end, .needs_inputs = scope == Scope::kOperator};
  observer.scopes[static_cast<size_t>(scope)] = true;
  return add_(observer);
}

int64_t TorchApi::SequenceOf(const TorchCall& call) const {
  return FieldAt<int64_t>(BytesOf(call), sequence_at_);
}

uint64_t TorchApi::ForwardThreadOf(const TorchCall& node) const {
  return FieldAt(BytesOf(node), forward_thread_at_);
}

size_t TorchApi::ReadShapes(const TorchCall& call, std::span<int64_t> numbers) const {
  // c10::IValue.
  struct Input {
    const char* tensor;
    uint32_t tag;
  };
  constexpr uint32_t kTensorTag = 1;
  size_t count = 0;
  for (const Input& input : std::span(FieldAt<const Input*>(BytesOf(call), sequence_at_ + 8),
                                      FieldAt(BytesOf(call), sequence_at_ + 16))) {
    if (input.tag != kTensorTag || input.tensor == undefined_tensor_) continue;
    const size_t rank = FieldAt(input.tensor, sizes_at_ - 8);
    if (rank >= numbers.size() - count) return 0;
    const char* const sizes = rank <= kInlineSizes ? input.tensor + sizes_at_
                                                   : FieldAt<const char*>(input.tensor, sizes_at_);
    for (size_t i = 0; i < rank; ++i) numbers[count++] = FieldAt<int64_t>(sizes, 8 * i);
    numbers[count++] = -1;
  }
  return count;
}

}  // namespace ridge::collector
