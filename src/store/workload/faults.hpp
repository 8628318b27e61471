#pragma once

#include <string>

#include "store/workload/workload.hpp"

namespace ridge {

// The first promise of workload.hpp that the workload breaks; empty if it keeps them all.
std::string FirstFault(const Workload& workload);

}  // namespace ridge
