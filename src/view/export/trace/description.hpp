#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "store/timeline/tables.hpp"

// What viewers show of a timeline's events and processes.
namespace ridge {

// The name lives as long as the timeline.
struct Argument {
  std::string_view name;
  std::variant<int64_t, double, std::string> value;
};
using Arguments = std::vector<Argument>;

// Appends what the event's kind, detail, stack and flags say, which many events have in common.
void AddCommonArguments(const timeline::Tables& tables, const timeline::Event& event,
                        Arguments& arguments);
// Appends what its value says.
void AddOwnArguments(const timeline::Event& event, Arguments& arguments);

// What ties a launch to its GPU work; 0 for any other event.
inline uint64_t LaunchFlowOf(const timeline::Event& event) {
  return IsGpuWork(event.kind) || IsApiCall(event.kind) ? event.flow : 0;
}

// "python", or "python (rank 3)" in a job.
std::vector<std::string> ProcessLabels(const timeline::Tables& tables);

// Where each track stands among all: by process, with GPUs before threads and counters last.
std::vector<uint32_t> TrackPositions(const timeline::Tables& tables);

}  // namespace ridge
