#pragma once

#include <stdexcept>

#include "base/format.hpp"

namespace ridge {

// Bad input or environment. The message names the cause and the next step; only `main` prints it.
// Damage that can be worked around is a workload note instead, and a broken invariant asserts.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> pattern, Args&&... arguments)
      : std::runtime_error(FormatErased(pattern, fmt::make_format_args(arguments...))) {}
};

// A mistake on the command line.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace ridge
