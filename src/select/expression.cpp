#include "select/expression.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/format.hpp"

namespace ridge {
namespace {

PCRE2_SPTR Bytes(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::shared_ptr<void> Compile(std::string_view pattern, std::string& fault) {
  int error = 0;
  size_t offset = 0;
  pcre2_code* code = pcre2_compile(Bytes(pattern), pattern.size(),
                                   PCRE2_ANCHORED | PCRE2_DOLLAR_ENDONLY | PCRE2_NO_AUTO_POSSESS,
                                   &error, &offset, nullptr);
  if (code) return std::shared_ptr<pcre2_code>(code, pcre2_code_free);
  std::array<char, 256> message{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(message.data()), message.size());
  fault = message.data();
  return nullptr;
}

// In [\w-.], RE2 takes the hyphen as itself, and PCRE2 as a range that cannot be.
std::string WithPlainHyphens(std::string_view pattern) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    text += pattern[i];
    if (pattern[i] != '\\' || i + 1 == pattern.size()) continue;
    text += pattern[++i];
    const bool is_class = std::string_view("dswDSW").find(pattern[i]) != std::string_view::npos;
    if (is_class && pattern.substr(i + 1).starts_with('-')) text += '\\';
  }
  return text;
}

// Ways to match one text, each of which gives up at a limit.
class Attempts {
 public:
  Attempts(const void* code, std::string_view text)
      : code_(static_cast<const pcre2_code*>(code)), text_(text) {
    constexpr uint32_t kHeapKiB = 16 << 10;
    pcre2_set_heap_limit(limits_.get(), kHeapKiB);
  }

  std::optional<bool> Backtrack(size_t steps) {
    Limit(steps);
    return Answer(pcre2_match(code_, Bytes(text_), text_.size(), 0, 0, data_.get(), limits_.get()));
  }

  // Follows all paths at once. It is slow, but linear for the likes of (a*)*b.
  std::optional<bool> Scan() {
    std::array<int, 1024> paths{};
    Limit(text_.size() + 1);
    return Answer(pcre2_dfa_match(code_, Bytes(text_), text_.size(), 0, PCRE2_DFA_SHORTEST,
                                  data_.get(), limits_.get(), paths.data(), paths.size()));
  }

 private:
  void Limit(size_t steps) {
    constexpr size_t kMostSteps = 50'000'000;
    pcre2_set_match_limit(limits_.get(), static_cast<uint32_t>(std::min(steps, kMostSteps)));
  }

  static std::optional<bool> Answer(int status) {
    return status < PCRE2_ERROR_NOMATCH ? std::nullopt : std::optional(status >= 0);
  }

  const pcre2_code* code_;
  std::string_view text_;
  std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data_{
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> limits_{
      pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

}  // namespace

// PCRE2's limits hold for each place at which a match may start, so the search is spelled out as
// one match from the beginning. The pattern is first compiled alone, as ")(" would pass inside.
Expression::Expression(std::string_view pattern, Extent extent) : length_(pattern.size()) {
  const std::string mended = WithPlainHyphens(pattern);
  if (!Compile(mended, fault_)) return;
  code_ = Compile(extent == Extent::kWhole ? Format(R"((?:{}\E)\z)", mended)
                                           : Format(R"((?s:.*?)(?:{}\E))", mended),
                  fault_);
}

std::optional<bool> Expression::Matches(std::string_view text) const {
  if (!code_) return false;
  const size_t length = text.size() + 16;
  Attempts attempts(code_.get(), text);
  if (const std::optional<bool> answer = attempts.Backtrack(16 * length)) return answer;
  if (const std::optional<bool> answer = attempts.Scan()) return answer;
  return attempts.Backtrack(2 * length * (length + length_));
}

}  // namespace ridge
