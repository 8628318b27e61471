#pragma once

#include <string>

#include <fmt/core.h>

namespace ridge {

std::string FormatErased(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, with the formatting code compiled once: it costs seconds in every file that has it.
template <typename... Args>
std::string Format(fmt::format_string<Args...> pattern, Args&&... arguments) {
  return FormatErased(pattern, fmt::make_format_args(arguments...));
}

}  // namespace ridge
