#pragma once

#include <cstdint>
#include <span>

#include "store/workload/workload.hpp"

namespace ridge {

// Adds the PC samples of `from`, whose dispatch i is `match[i]` of `to`. Returns how many samples
// were left out because that is kNoDispatch.
uint64_t AdoptPcSamples(Workload& to, const Workload& from, std::span<const DispatchIndex> match);

}  // namespace ridge
