#include "collect/timer/timer_tracks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "select/timer_columns.hpp"

namespace ridge::collect {
namespace {

struct Track {
  std::string_view name;
  std::string_view counter;
  bool carries_samples = false;  // They travel that way, at a fixed size each.
};

constexpr auto kTracks = std::to_array<Track>({
    {"SM active", kActivityCounter},
    {"tensor active", "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"},
    {"DRAM read", "dram__bytes_read.sum"},
    {"DRAM read", "dram__bytes_op_read.sum"},
    {"DRAM write", "dram__bytes_write.sum"},
    {"DRAM write", "dram__bytes_op_write.sum"},
    {"PCIe in", "pcie__read_bytes.sum"},
    {"PCIe out", "pcie__write_bytes.sum", true},
    {"NVLink in", "nvlrx__bytes.sum"},
    {"NVLink out", "nvltx__bytes.sum"},
});

void AddReadings(const Track& track, std::span<const uint64_t> values, const record::Burst& burst,
                 int64_t step_ns, std::vector<TrackReading>& readings) {
  constexpr uint64_t kLargestSampleBytes = 24'000;
  const uint64_t floor =
      track.carries_samples ? std::min(std::ranges::min(values), kLargestSampleBytes) : 0;
  const bool is_percent = IsPercentOfPeak(track.counter);
  const size_t first = readings.size();
  TrackReading step{track.name, is_percent ? "%" : "GB/s", burst.begin_ns};
  for (size_t i = 0; i < values.size(); ++i) {
    const auto length_ns = static_cast<int64_t>(burst.lengths_ns[i]);
    step.duration_ns += length_ns;
    step.value += static_cast<double>(values[i] - floor) *
                  (is_percent ? record::kPercentStep * static_cast<double>(length_ns) : 1);
    if (step.duration_ns + length_ns / 2 < step_ns && i + 1 < values.size()) continue;
    // Round numbers take fewer bytes.
    step.value = std::round(8 * step.value / static_cast<double>(step.duration_ns)) / 8;
    if (readings.size() > first && readings.back().value == step.value) {
      readings.back().duration_ns += step.duration_ns;
    } else {
      readings.push_back(step);
    }
    step = {step.name, step.unit, step.begin_ns + step.duration_ns};
  }
}

}  // namespace

std::vector<TrackReading> ReadingsOf(const record::Burst& burst, int64_t step_ns) {
  std::vector<TrackReading> readings;
  for (size_t counter = 0; counter < burst.counters.size(); ++counter) {
    const auto* track = std::ranges::find(kTracks, burst.counters[counter], &Track::counter);
    if (track != kTracks.end())
      AddReadings(*track, burst.ValuesOf(counter), burst, step_ns, readings);
  }
  return readings;
}

}  // namespace ridge::collect
