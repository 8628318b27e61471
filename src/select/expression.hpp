#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ridge {

// A regular expression that a user wrote. It runs on PCRE2, whose syntax includes RE2's, as
// distributions build static RE2 in a way that a guest's shared library cannot contain.
class Expression {
 public:
  enum class Extent : bool { kPart, kWhole };  // How much of a text it must match.

  Expression(std::string_view pattern, Extent extent);

  // What is wrong with the pattern, if anything. Such a one matches nothing.
  [[nodiscard]] const std::string& Fault() const { return fault_; }
  // Nothing if the answer takes more steps than about the square of the lengths. Any thread may
  // ask.
  [[nodiscard]] std::optional<bool> Matches(std::string_view text) const;

 private:
  size_t length_;
  std::shared_ptr<void> code_;
  std::string fault_;
};

}  // namespace ridge
