#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/shell/options.hpp"
#include "store/workload/selection.hpp"

namespace ridge {

// The options that choose dispatches from recorded workloads.
class SelectionOptions {
 public:
  void Declare(Options& options);

  // With several workloads, the n-th occurrence of an option goes with the n-th workload, and a
  // single one with all. With one workload, all occurrences add up. Throws UsageError.
  [[nodiscard]] Selection For(size_t workload, size_t workload_count) const;

  [[nodiscard]] bool SelectsAll() const;

 private:
  std::array<std::vector<std::vector<std::string>>, 12> occurrences_;
};

}  // namespace ridge
