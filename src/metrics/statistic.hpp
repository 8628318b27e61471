#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ridge {

enum class Statistic : uint8_t {
  kAvg,
  kMin,
  kMax,
  kQ1,
  kMedian,
  kQ3,
  kStddev,
  kPeak,
  kPercentOfPeak,
};

// As the catalog and the JSON spell them, in the order of the enum.
inline constexpr std::array<std::string_view, 9> kStatisticNames{
    "avg", "min", "max", "q1", "median", "q3", "stddev", "peak", "percent_of_peak"};

// Why a metric has no value. Where several reasons hold, the first is reported.
enum class Missing : uint8_t { kNotOnThisChip, kNotCollected, kSuspect, kNoDuration, kNoActivity };

inline constexpr std::array<std::string_view, 5> kMissingNames{
    "not_on_this_chip", "not_collected", "suspect", "no_duration", "no_activity"};

// What counts are divided by.
enum class Normalization : uint8_t { kPerKernel, kPerWave, kPerCycle, kPerSecond };

inline constexpr std::array<std::string_view, 4> kNormalizationNames{"per_kernel", "per_wave",
                                                                     "per_cycle", "per_second"};

inline std::string_view Name(Statistic value) { return kStatisticNames[size_t(value)]; }
inline std::string_view Name(Missing value) { return kMissingNames[size_t(value)]; }
inline std::string_view Name(Normalization value) { return kNormalizationNames[size_t(value)]; }

}  // namespace ridge
