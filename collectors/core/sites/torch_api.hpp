#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace ridge::collector {

// PyTorch's RecordFunction: an operator or a node of the backward pass, while it runs.
struct TorchCall;

// The calls that PyTorch offers to observers such as its own profiler. Ridge is not built against
// it, so the places of fields are found in objects that PyTorch has just made.
class TorchApi {
 public:
  enum class Scope : uint8_t { kOperator, kBackward };

  // Stands for the empty std::unique_ptr that an observer returns, which is not passed in a
  // register.
  struct NoState {
    void* state = nullptr;
    ~NoState() {}  // NOLINT(modernize-use-equals-default): it must not be trivial.
  };
  using OnStart = NoState (*)(const TorchCall&);
  using OnEnd = void (*)(const TorchCall&, void*);

  // Nothing for a version that is not known, or is not as expected.
  static std::optional<TorchApi> Load(const std::string& libtorch_cpu);

  // Returns a handle. An observer of operators gets their inputs.
  uint64_t Observe(Scope scope, OnStart on_start, OnEnd on_end) const;
  void SetObserving(uint64_t handle, bool observes) const {
    (observes ? reenable_ : disable_)(handle);
  }

  [[nodiscard]] const char* NameOf(const TorchCall& call) const { return name_(&call); }
  // Each thread numbers the nodes that its operators leave for the backward pass. An operator has
  // the number that the next will get, and a node its own. Negative for none.
  [[nodiscard]] int64_t SequenceOf(const TorchCall& call) const;
  [[nodiscard]] int64_t NextSequence() const { return next_sequence_(); }
  [[nodiscard]] uint64_t ThisThread() const { return this_thread_(); }
  [[nodiscard]] uint64_t ForwardThreadOf(const TorchCall& node) const;
  // Only as the call starts. Writes the sizes of each input that is a tensor, and a -1 after each,
  // and returns how many numbers that is. 0 if they do not fit.
  size_t ReadShapes(const TorchCall& call, std::span<int64_t> numbers) const;

 private:
  struct Observer;

  bool FindFields(void* library);

  uint64_t (*add_)(Observer) = nullptr;
  void (*disable_)(uint64_t) = nullptr;
  void (*reenable_)(uint64_t) = nullptr;
  const char* (*name_)(const TorchCall*) = nullptr;
  int64_t (*next_sequence_)() = nullptr;
  uint64_t (*this_thread_)() = nullptr;
  const char* undefined_tensor_ = nullptr;
  size_t sequence_at_ = 0;  // The inputs and their count follow.
  size_t forward_thread_at_ = 0;
  size_t sizes_at_ = 0;  // In a tensor, after their count.
};

}  // namespace ridge::collector
