#pragma once

#include "record/session.hpp"
#include "select/launch_filter.hpp"

namespace ridge::record {

// What the user's choices in `settings` take. Throws UsageError.
inline LaunchFilter FilterOf(const Settings& settings) {
  LaunchFilter filter;
  filter.kernels = KernelFilter(settings.kernels, settings.excluded_kernels);
  filter.launches = LaunchSpec(settings.launches);
  filter.ranges.named = settings.ranges;
  filter.gpus.named = settings.gpus;
  return filter;
}

}  // namespace ridge::record
