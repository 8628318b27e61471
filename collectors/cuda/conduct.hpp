#pragma once

#include <string_view>
#include <vector>

namespace ridge::collector::cuda {

// What a kernel, or a function that it calls, may do besides computing. Code that Ridge has not
// seen may do it all.
struct Conduct {
  bool polls = true;          // It may wait for others to write to memory.
  bool calls_out = true;      // To printf, malloc or another function of the driver's.
  bool calls_runtime = true;  // To one that is not known to launch nothing.

  Conduct& operator|=(const Conduct& other) {
    polls |= other.polls;
    calls_out |= other.calls_out;
    calls_runtime |= other.calls_runtime;
    return *this;
  }
};

struct ModuleFacts {
  struct Kernel {
    std::string_view symbol;
    std::string_view code;
    Conduct conduct;
  };
  std::vector<Kernel> kernels;
  bool has_managed_variables = false;
};

// The result refers to `cubin`. What cannot be parsed is left out.
ModuleFacts ReadModule(std::string_view cubin);

}  // namespace ridge::collector::cuda
