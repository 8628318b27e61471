#pragma once

#include <string>

#include "base/error.hpp"

namespace ridge::test {

// The message of the Error that `action` throws, or "no error".
template <typename Action>
std::string ErrorOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace ridge::test
