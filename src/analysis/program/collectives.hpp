#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "store/timeline/tables.hpp"

namespace ridge::timeline {

// The kernels of a timeline that move data between GPUs, going by their names.
class Collectives {
 public:
  explicit Collectives(const Tables& tables) : tables_(tables), known_(tables.Names().size()) {}

  bool Has(uint32_t name) {
    std::optional<bool>& known = known_[name];
    if (!known) known = IsCollective(tables_.Names()[name]);
    return *known;
  }

 private:
  static bool IsCollective(const std::string& kernel);

  const Tables& tables_;
  std::vector<std::optional<bool>> known_;
};

}  // namespace ridge::timeline
