#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace ridge::collect {

// The kernel's samples, context switches and mappings of every program that this process starts
// from now on, and of all that those start.
class PerfEvents {
 public:
  // Throws Error with the reason and the remedy if the kernel refuses.
  explicit PerfEvents(int64_t period_ns);

  // Calls `read` with each new record, from its header on; they are in order only for each CPU.
  // A sample has the ids, the time, the registers and the stack. Others end in the ids and the
  // time.
  void Drain(const std::function<void(std::string_view)>& read);
  // Until there is a new sample, or a few milliseconds have passed.
  void AwaitSample() const;

 private:
  class Ring;
  std::vector<std::shared_ptr<Ring>> rings_;
};

// The registers that a sample has, in its order.
#if defined(__aarch64__)
struct SampledRegisters {
  uint64_t frame_pointer, link_register, stack_pointer, instruction;
  static constexpr int kFirstNumber = 29;  // In DWARF.
};
#else
struct SampledRegisters {
  uint64_t frame_pointer, stack_pointer, instruction;
  static constexpr int kFirstNumber = 6;
};
#endif

}  // namespace ridge::collect
