#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "select/expression.hpp"

namespace ridge {

// What `-d` and `--dispatch-regex` choose. An id must pass both; an empty list passes every id.
class DispatchIds {
 public:
  DispatchIds() = default;
  // `tokens` are like "7", "3,5", "3-9" and "> 100". Throws UsageError.
  DispatchIds(const std::vector<std::string>& tokens, const std::vector<std::string>& regexes);

  [[nodiscard]] bool TakesAll() const { return spans_.empty() && regexes_.empty(); }
  // Throws UsageError if an expression takes too long.
  [[nodiscard]] bool Contains(int64_t id) const;

 private:
  std::vector<std::pair<int64_t, int64_t>> spans_;  // Both ends included.
  std::vector<Expression> regexes_;
};

}  // namespace ridge
