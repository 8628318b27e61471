#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "core/selector.hpp"

namespace ridge::collector::cuda {

// What the modules that the program has loaded say about their kernels. Any thread may use it.
class CodeIndex {
 public:
  // Ignores what it cannot parse.
  void AddModule(std::string_view cubin);
  [[nodiscard]] KernelCode Find(std::string_view symbol) const;

 private:
  mutable std::mutex mutex_;
  // By a hash of the symbol: libraries have thousands of kernels, with very long names.
  std::unordered_map<uint64_t, KernelCode> kernels_;
};

}  // namespace ridge::collector::cuda
