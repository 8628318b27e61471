#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace ridge {

// Matches a demangled name that contains the pattern, as typed or as a regular expression.
class KernelPattern {
 public:
  explicit KernelPattern(std::string text);

  [[nodiscard]] bool Matches(std::string_view name) const;

 private:
  std::string text_;
  std::shared_ptr<const re2::RE2> expression_;
};

// What `-k` and `--exclude-kernel` choose. With nothing to include, every kernel is included.
class KernelFilter {
 public:
  KernelFilter() = default;
  KernelFilter(const std::vector<std::string>& include, const std::vector<std::string>& exclude);

  [[nodiscard]] bool Takes(std::string_view name) const;

 private:
  std::vector<KernelPattern> include_;
  std::vector<KernelPattern> exclude_;
};

}  // namespace ridge
