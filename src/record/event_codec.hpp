#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/trace.hpp"

// Events as a chunk's payload: a column of varints for each field, which compresses to a few bytes
// an event. See docs/workload-format.md.
namespace ridge::record {

inline constexpr size_t kMostEventsPerChunk = 8192;

// At most kMostEventsPerChunk, in the order of ComesBefore.
std::string EncodeEvents(std::span<const Event> events);

// Leaves out kinds of event that this version does not know, and values that are no numbers. Throws
// Error. The memory of `events` is used again.
std::vector<Event> DecodeEvents(std::string_view payload, std::vector<Event> events = {});

}  // namespace ridge::record
