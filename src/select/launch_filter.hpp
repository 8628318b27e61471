#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "select/dispatch_ids.hpp"
#include "select/kernel_pattern.hpp"
#include "select/launch_spec.hpp"

namespace ridge {

// The values that an option names. With none, it takes every value.
template <typename Value>
struct AnyOf {
  std::vector<Value> named;

  [[nodiscard]] bool TakesAll() const { return named.empty(); }
  [[nodiscard]] bool Names(const auto& value) const {
    return std::ranges::find(named, value) != named.end();
  }
  [[nodiscard]] bool Takes(const auto& value) const { return TakesAll() || Names(value); }
  [[nodiscard]] bool TakesAnyOf(const std::vector<Value>& values) const {
    return TakesAll() || std::ranges::find_first_of(values, named) != values.end();
  }
};

// What the selecting options mean, while recording and afterwards. A launch must pass every part.
// Callers ask the parts one by one, as each learns the facts of a launch at different times.
struct LaunchFilter {
  KernelFilter kernels;
  LaunchSpec launches;
  AnyOf<std::string> ranges;  // One must be open at the launch.
  AnyOf<int32_t> gpus;
  // Only for a finished recording.
  AnyOf<int32_t> ranks;
  AnyOf<int32_t> streams;
  DispatchIds ids;
  std::optional<int64_t> from_ns;  // Since its start. Whatever meets the window is taken whole.
  std::optional<int64_t> to_ns;

  [[nodiscard]] bool HasWindow() const { return from_ns || to_ns; }
};

}  // namespace ridge
