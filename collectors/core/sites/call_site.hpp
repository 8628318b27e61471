#pragma once

#include <cstdint>

#include "core/tracer.hpp"

namespace ridge::collector {

// For Event::site: the stack of the code that the calling thread is in, or 0. That is its Python
// frames, modules and operators if it has any, and else its native frames. See docs/contexts.md.
// Once for each launch, copy and fill, `work` is not 0, and the same for the same kernel or call.
uint32_t CallSite(Tracer& tracer, uint64_t work = 0);

// The next ones are worth watching for, as those of a graph's capture are.
void ExpectNewCallSites(Tracer& tracer);

// No more are wanted in this process, so the program's operators need no longer be followed.
void StopCallSites();

}  // namespace ridge::collector
