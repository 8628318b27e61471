#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace re2 {
class RE2;
}

namespace ridge {

// What `-d` and `--dispatch-regex` choose. An id must pass both; an empty list passes every id.
class DispatchIds {
 public:
  // `tokens` are like "7", "3,5", "3-9" and "> 100". Throws UsageError.
  DispatchIds(const std::vector<std::string>& tokens, const std::vector<std::string>& regexes);

  [[nodiscard]] bool Contains(int64_t id) const;

 private:
  std::vector<std::pair<int64_t, int64_t>> spans_;  // Both ends included.
  std::vector<std::shared_ptr<const re2::RE2>> regexes_;
};

}  // namespace ridge
