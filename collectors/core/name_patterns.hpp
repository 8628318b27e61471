#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ridge::collector {

// Kernel patterns as filter/kernel_pattern.hpp reads them: part of a name, as typed or as a regular
// expression. Distributions build static RE2 in a way that a shared library cannot contain, so
// collectors use PCRE2, whose syntax includes RE2's.
class NamePatterns {
 public:
  explicit NamePatterns(const std::vector<std::string>& patterns);

  [[nodiscard]] bool IsEmpty() const { return patterns_.empty(); }
  [[nodiscard]] bool AnyMatches(std::string_view name) const;

 private:
  struct Pattern {
    std::string text;
    std::shared_ptr<void> expression;  // Null if the text is none.
  };
  std::vector<Pattern> patterns_;
};

}  // namespace ridge::collector
