#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "store/workload/workload.hpp"

namespace ridge {

// What a figure rests on that was not measured for every launch that it stands for.
struct Estimate {
  size_t samples = 0;  // Launches that measured its least-sampled input.
  // The relative change from moving each counter by its standard deviation within its class.
  // Unknown where there are no classes to tell.
  double spread = kUnknown;
  double coverage = 1;       // The share of the launches that are samples or in a class with some.
  double time_coverage = 1;  // Their share of the time. An untimed launch counts as an average one.
  bool is_from_timer = false;
  bool is_shared = false;  // The timer could not tell much of that time from other work's.
  bool is_scaled = false;  // It takes counts from similar launches, scaled by the timer.
};

// For a figure that is made of two others.
std::optional<Estimate> Weaker(const std::optional<Estimate>& a, const std::optional<Estimate>& b);

// For the sum or mean of the times of `launches`; nothing if all were measured, or none has one.
std::optional<Estimate> EstimateOfTimes(size_t launches, const TimeGaps& gaps);
std::optional<Estimate> EstimateOfTimes(const Workload& workload,
                                        std::span<const DispatchIndex> dispatches);

struct LaunchSum {
  size_t count = 0;
  size_t timed = 0;
  double time_ns = 0;

  void Add(double duration_ns, size_t launches = 1) {
    count += launches;
    if (std::isnan(duration_ns)) return;
    timed += launches;
    time_ns += duration_ns * static_cast<double>(launches);
  }
  void operator+=(const LaunchSum& other);
};

// Adds up an Estimate.
struct EstimateTally {
  size_t samples = 0;
  LaunchSum all;
  LaunchSum covered;

  [[nodiscard]] Estimate Result() const;
};

}  // namespace ridge
