#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <utility>
#include <vector>

#include "store/timer/work.hpp"
#include "store/workload/workload.hpp"

namespace ridge::timer {

// What a run has for its timer's samples besides the launches.
struct Recording {
  std::filesystem::path file;  // Empty if it has no samples.
  // The address of each GPU, by a guest and its own number for that.
  std::map<std::pair<uint32_t, int32_t>, uint64_t> gpus;
  std::map<uint64_t, std::vector<Work>> transfers;  // Copies and fills, by that address.
  bool omits_work = false;                          // Filters left some launches out.
};

// Adds passes with the launches' shares of the samples, and notes on what they lack. The workload
// must have its classes. Throws Error.
void AddTimerPasses(Recording recording, Workload& workload);

}  // namespace ridge::timer
