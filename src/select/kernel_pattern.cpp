#include "select/kernel_pattern.hpp"

#include <algorithm>

#include <re2/re2.h>

namespace ridge {

KernelPattern::KernelPattern(std::string text)
    : text_(std::move(text)), expression_(std::make_shared<RE2>(text_, RE2::Quiet)) {}

bool KernelPattern::Matches(std::string_view name) const {
  // A pasted signature such as "copy(double*" is no valid expression, but is still part of a name.
  return name.find(text_) != std::string_view::npos ||
         (expression_->ok() && RE2::PartialMatch({name.data(), name.size()}, *expression_));
}

KernelFilter::KernelFilter(const std::vector<std::string>& include,
                           const std::vector<std::string>& exclude)
    : include_(include.begin(), include.end()), exclude_(exclude.begin(), exclude.end()) {}

bool KernelFilter::Takes(std::string_view name) const {
  const auto matches = [&](const KernelPattern& pattern) { return pattern.Matches(name); };
  return (include_.empty() || std::ranges::any_of(include_, matches)) &&
         std::ranges::none_of(exclude_, matches);
}

}  // namespace ridge
