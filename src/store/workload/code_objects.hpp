#pragma once

#include "store/workload/workload.hpp"

namespace ridge {

// If the workload has the object already, only its symbols are added.
void AddCodeObject(Workload& workload, CodeObject object);

}  // namespace ridge
