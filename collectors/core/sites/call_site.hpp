#pragma once

#include <cstdint>

#include "core/tracer.hpp"

namespace ridge::collector {

// For Event::site: the stack of the code that the calling thread is in, or 0. That is its Python
// frames, modules and operators if it has any, and else its native frames. See docs/contexts.md.
uint32_t CallSite(Tracer& tracer);

// No more are wanted in this process, so the program's operators need no longer be followed.
void StopCallSites();

}  // namespace ridge::collector
