#pragma once

#include <cstddef>
#include <string>

namespace ridge::timeline {

// The line of the user's code that launched most of a kernel's time.
struct MainLine {
  std::string place;  // "train.py:12".
  double percent = 0;
  size_t line_count = 0;  // All that launched it.
};

}  // namespace ridge::timeline
