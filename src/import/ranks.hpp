#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "import/recording.hpp"

namespace ridge {

// If the recordings are the ranks of one job, the rank of each; otherwise nothing. Their paths
// then differ only in a number that follows "rank" or is a folder's whole name. Bare numbers must
// start at 0 and be dense, since folders called 1024 and 2048 are more likely problem sizes.
std::vector<int32_t> RanksOf(std::span<const Recording> recordings);

}  // namespace ridge
