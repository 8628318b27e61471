#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "metrics/catalog.hpp"
#include "metrics/metric_value.hpp"

namespace ridge {

// From here on a unit limits the kernel; between the two it is one cause among others.
inline constexpr double kSaturatedPercent = 60;
inline constexpr double kBusyPercent = 30;

// How close the busiest compute unit, or the busiest memory level, is to its peak.
struct Load {
  double percent = kUnknown;
  std::string unit;    // "DRAM", "matrix".
  std::string metric;  // Where the figure comes from.
  // An essential candidate has no value: `percent` is then a lower bound, if known at all.
  std::optional<Missing> missing;
  std::optional<Estimate> estimate;
};

enum class Limit : uint8_t { kCompute, kMemory, kLatency, kShared, kUndecided };

std::string_view Name(Limit limit);

struct Bottleneck {
  Load compute;
  Load memory;
  Limit limit = Limit::kUndecided;
  bool is_saturated = false;
};

struct LimitCandidate {
  const LimitDefinition* definition;
  const MetricValue* value;
};

Bottleneck FindBottleneck(std::span<const LimitCandidate> candidates);

}  // namespace ridge
