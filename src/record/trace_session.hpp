#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.hpp"

// What `ridge trace` tells its guests, through a private temporary folder that also holds their
// spools. None of it is kept.
namespace ridge::record {

// The environment variable that names the folder.
inline constexpr const char* kTraceVariable = "RIDGE_TRACE";
inline constexpr std::string_view kTraceSettingsFile = "settings";

// When to record, on the steady clock.
struct Schedule {
  int64_t first_ns = 0;
  int64_t duration_ns = 0;  // 0 for no end.
  int64_t period_ns = 0;    // From the start of one window to the next; 0 if there is only one.

  // Whether any time from `begin_ns` to `end_ns` lies in a window.
  [[nodiscard]] bool Meets(int64_t begin_ns, int64_t end_ns) const {
    if (end_ns < first_ns) return false;
    if (duration_ns == 0) return true;
    const int64_t last_start_ns = period_ns ? end_ns - (end_ns - first_ns) % period_ns : first_ns;
    return begin_ns < last_start_ns + duration_ns;
  }
};
void Fields(Is<Schedule> auto& schedule, auto field) {
  field(1, schedule.first_ns);
  field(2, schedule.duration_ns);
  field(3, schedule.period_ns);
}

struct TraceSettings {
  Schedule schedule;
  bool paused = false;              // Until the program calls its vendor's profiler-start function.
  bool without_calls = false;       // Only the GPU's work, memory and ranges are wanted.
  std::vector<std::string> ranges;  // If there are any, GPU work must come with its `stack`.
  // For a back end to fill in, as in Settings.
  std::string vendor_library;
  std::vector<Device> devices;
};
void Fields(Is<TraceSettings> auto& settings, auto field) {
  field(1, settings.schedule);
  field(2, settings.paused);
  field(3, settings.without_calls);
  field(4, settings.ranges);
  field(5, settings.vendor_library);
  field(6, settings.devices);
}

}  // namespace ridge::record
