#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The named ranges (NVTX, ROCTX) that are open in this process. They are kept from the first call,
// which may come long before the program first uses a GPU, and go into the timeline.
namespace ridge::collector {

// A thread's ranges nest within each `domain`. Both return the range's depth, or -1 if none is
// open.
int PushRange(const void* domain, std::string name);
int PopRange(const void* domain);

// These cover launches from every thread.
uint64_t StartRange(std::string name);
void EndRange(uint64_t id);

// An instant in the timeline.
void Mark(std::string_view name);

// The ranges that a launch from this thread lies in, outermost first.
std::vector<std::string> OpenRanges();

}  // namespace ridge::collector
