#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/session.hpp"
#include "cuda/code/conduct.hpp"
#include "select/kernel_pattern.hpp"

namespace ridge::collector::cuda {

// What the modules that the program has loaded say about their kernels. Any thread may use it.
class CodeIndex {
 public:
  explicit CodeIndex(Session& session);

  // Ignores what it cannot parse.
  void AddModule(std::string_view cubin);
  // For a kernel that is being launched. If it is selected, its code is kept.
  Kernel& KernelOf(std::string_view symbol);
  // Of all the variants that have been loaded under its name.
  Conduct ConductOf(std::string_view symbol, const Kernel& kernel);

 private:
  struct Entry {
    uint64_t code_hash = 0;
    std::optional<Conduct> conduct;
    // Triton and other compilers load variants of a kernel under one name.
    std::vector<uint64_t> modules_to_keep;
  };

  Session& session_;
  const NamePatterns self_contained_;
  std::mutex mutex_;
  // By a hash of the symbol: libraries have thousands of kernels, with very long names.
  std::unordered_map<uint64_t, Entry> kernels_;
};

}  // namespace ridge::collector::cuda
