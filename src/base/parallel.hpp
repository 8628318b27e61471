#pragma once

#include <cstddef>
#include <functional>

namespace ridge {

// The cores this process may run on, which under a batch scheduler are fewer than the machine's.
size_t UsableCores();

// Calls `work(0)` to `work(count - 1)`, handed out in order to the usable cores. If calls throw,
// the rest are abandoned and the exception of the lowest index is rethrown.
void ParallelFor(size_t count, const std::function<void(size_t)>& work);

}  // namespace ridge
