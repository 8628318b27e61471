#include "core/name_patterns.hpp"

#include <algorithm>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace ridge::collector {
namespace {

PCRE2_SPTR Bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

bool Finds(const void* expression, std::string_view name) {
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  return pcre2_match(static_cast<const pcre2_code*>(expression), Bytes(name), name.size(), 0, 0,
                     match.get(), nullptr) >= 0;
}

}  // namespace

NamePatterns::NamePatterns(const std::vector<std::string>& patterns) {
  for (const std::string& text : patterns) {
    int error = 0;
    size_t error_offset = 0;
    pcre2_code* code = pcre2_compile(Bytes(text), text.size(), 0, &error, &error_offset, nullptr);
    patterns_.push_back({text, std::shared_ptr<pcre2_code>(code, pcre2_code_free)});
  }
}

bool NamePatterns::AnyMatches(std::string_view name) const {
  return std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
    return name.find(pattern.text) != std::string_view::npos ||
           (pattern.expression && Finds(pattern.expression.get(), name));
  });
}

}  // namespace ridge::collector
