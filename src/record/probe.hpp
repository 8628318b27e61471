#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "record/records.hpp"

// What a launcher asks of a collector library before the program starts. It does so in a child
// process, so that no vendor library is ever loaded into `ridge` itself.
namespace ridge::record {

enum class ProbeDepth : uint8_t { kLibrary, kDevices, kCounters };

struct Probe {
  std::vector<Device> devices;
  std::string device_problem;  // Why there are none.
  std::string vendor_library;
  uint32_t vendor_library_version = 0;
  std::string library_problem;  // Why there is none.
  // If they were tried: for each device, why its counters cannot be read, or an empty text.
  std::vector<std::string> counter_problems;
  bool has_timer = false;  // The library can read counters on one.
};
void Fields(Is<Probe> auto& probe, auto field) {
  field(1, probe.devices);
  field(2, probe.device_problem);
  field(3, probe.vendor_library);
  field(4, probe.vendor_library_version);
  field(5, probe.library_problem);
  field(6, probe.counter_problems);
  field(7, probe.has_timer);
}

}  // namespace ridge::record

extern "C" {

// Returns an encoded Probe, valid until the next call. Libraries installed with `program` count.
[[gnu::visibility("default")]] const char* RidgeProbe(const char* program,
                                                      ridge::record::ProbeDepth depth,
                                                      size_t* size);

// How many runs of a kernel reading these counters together takes on `arch`: 0 if one of them does
// not exist there, and -1 if the vendor's library does not know `arch`. Call RidgeProbe first.
[[gnu::visibility("default")]] int RidgeCountRuns(const char* arch, const char* const* counters,
                                                  size_t count);

// For an encoded TimerPass of `*size` bytes, the same with only the counters that `arch` reads
// together, each with its one full name there. Valid until the next call. Call RidgeProbe first.
[[gnu::visibility("default")]] const char* RidgeFitTimerPass(const char* arch, const char* pass,
                                                             size_t* size);

// Reads counters on a timer for the session in that folder, until its status says that it is over.
[[gnu::visibility("default")]] void RidgeRunTimer(const char* session);
}
