#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "select/expression.hpp"

namespace ridge {

// Matches a demangled name that contains the pattern, as typed or as a regular expression.
class KernelPattern {
 public:
  explicit KernelPattern(std::string text);

  [[nodiscard]] const std::string& Text() const { return text_; }
  // Nothing if the expression takes too long on this name.
  [[nodiscard]] std::optional<bool> Matches(std::string_view name) const;

 private:
  std::string text_;
  std::optional<Expression> expression_;  // Plain words need none.
};

// A pattern that takes too long on a name does not match it, as a recording must go on.
class NamePatterns {
 public:
  explicit NamePatterns(const std::vector<std::string>& texts = {})
      : patterns_(texts.begin(), texts.end()) {}

  [[nodiscard]] const std::vector<KernelPattern>& All() const { return patterns_; }
  [[nodiscard]] bool AnyMatches(std::string_view name) const;
  // Also if one could be the label of a kernel with that name.
  [[nodiscard]] bool AnyMatchesOrLabels(std::string_view name) const;

 private:
  std::vector<KernelPattern> patterns_;
};

// What `-k` and `--exclude-kernel` choose. With nothing to include, every kernel is included.
class KernelFilter {
 public:
  KernelFilter() = default;
  KernelFilter(const std::vector<std::string>& include, const std::vector<std::string>& exclude)
      : include_(include), exclude_(exclude) {}

  [[nodiscard]] bool TakesAll() const { return include_.All().empty() && exclude_.All().empty(); }
  [[nodiscard]] bool Takes(std::string_view name) const;
  [[nodiscard]] bool Excludes(std::string_view name) const {
    return exclude_.AnyMatchesOrLabels(name);
  }

  // For a finished recording, where a bare number is a row of the top-kernel table, and so is its
  // label there. `rows` must be all, in that order, only if NamesRows(). Throws Error for a missing
  // row or too slow a pattern.
  [[nodiscard]] std::vector<bool> ChooseAmong(std::span<const std::string_view> rows) const;
  [[nodiscard]] bool NamesRows() const;

 private:
  NamePatterns include_;
  NamePatterns exclude_;
};

}  // namespace ridge
