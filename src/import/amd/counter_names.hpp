#pragma once

#include <array>
#include <string>
#include <string_view>

namespace ridge {

// The level counters that wide layouts keep in a file each, named after the counter.
inline constexpr std::array<std::string_view, 7> kLevelCounters = {
    "SQ_IFETCH_LEVEL",          "SQ_INST_LEVEL_LDS", "SQ_INST_LEVEL_SMEM",
    "SQ_INST_LEVEL_VMEM",       "SQ_LEVEL_WAVES",    "SQC_DCACHE_INFLIGHT_LEVEL",
    "SQC_ICACHE_INFLIGHT_LEVEL"};

// Holds the running sum of whichever level counter its pass collected.
inline constexpr std::string_view kAccumulator = "SQ_ACCUM_PREV_HIRES";

// The catalog's spelling of an AMD counter that was found in the file `file_name`. It is empty for
// the accumulator unless that name tells which level it added up.
std::string CanonicalCounterName(std::string_view recorded, std::string_view file_name = {});

}  // namespace ridge
