#include "select/kernel_pattern.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "select/kernel_labels.hpp"

namespace ridge {
namespace {

bool IsRow(const KernelPattern& pattern) { return ParseInteger(pattern.Text()) >= 0; }
bool IsLabel(const KernelPattern& pattern) { return MayBeLabel(pattern.Text()); }

void Mark(const KernelPattern& pattern, std::span<const std::string_view> rows, bool chosen,
          std::vector<bool>& is_chosen) {
  if (IsRow(pattern)) {
    const auto row = static_cast<size_t>(ParseInteger(pattern.Text()).value_or(0));
    if (row >= rows.size()) {
      throw Error("there is no kernel in row {}: the table has {}{}", row,
                  Count(rows.size(), "kernel"),
                  rows.empty() ? "" : Format(", whose rows run from 0 to {}", rows.size() - 1));
    }
    is_chosen[row] = chosen;
    return;
  }
  bool has_matched = false;
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::optional<bool> matches = pattern.Matches(rows[row]);
    if (!matches) throw UsageError("the pattern '{}' takes too long; simplify it", pattern.Text());
    if (*matches) is_chosen[row] = chosen;
    has_matched |= *matches;
  }
  if (!IsLabel(pattern)) return;
  if (const std::optional<size_t> row = RowOfLabel({rows.begin(), rows.end()}, pattern.Text())) {
    is_chosen[*row] = chosen;
    return;
  }
  for (size_t row = 0; row < rows.size() && !has_matched; ++row) {
    if (CouldHaveLabel(rows[row], pattern.Text())) is_chosen[row] = chosen;
  }
}

}  // namespace

KernelPattern::KernelPattern(std::string text) : text_(std::move(text)) {
  if (text_.find_first_of(R"(\^$.[|(?*+{)") != std::string::npos)
    expression_.emplace(text_, Expression::Extent::kPart);
}

std::optional<bool> KernelPattern::Matches(std::string_view name) const {
  // A pasted signature such as "copy(double*" is no valid expression, but is still part of a name.
  if (name.find(text_) != std::string_view::npos) return true;
  return expression_ ? expression_->Matches(name) : false;
}

bool NamePatterns::AnyMatches(std::string_view name) const {
  return std::ranges::any_of(
      patterns_, [&](const KernelPattern& pattern) { return pattern.Matches(name) == true; });
}

bool NamePatterns::AnyMatchesOrLabels(std::string_view name) const {
  return AnyMatches(name) || std::ranges::any_of(patterns_, [&](const KernelPattern& pattern) {
           return IsLabel(pattern) && CouldHaveLabel(name, pattern.Text());
         });
}

bool KernelFilter::Takes(std::string_view name) const {
  return (include_.All().empty() || include_.AnyMatchesOrLabels(name)) && !Excludes(name);
}

std::vector<bool> KernelFilter::ChooseAmong(std::span<const std::string_view> rows) const {
  std::vector<bool> is_chosen(rows.size(), include_.All().empty());
  for (const KernelPattern& pattern : include_.All()) Mark(pattern, rows, true, is_chosen);
  for (const KernelPattern& pattern : exclude_.All()) Mark(pattern, rows, false, is_chosen);
  return is_chosen;
}

bool KernelFilter::NamesRows() const {
  const auto names = [](const KernelPattern& pattern) {
    return IsRow(pattern) || IsLabel(pattern);
  };
  return std::ranges::any_of(include_.All(), names) || std::ranges::any_of(exclude_.All(), names);
}

}  // namespace ridge
