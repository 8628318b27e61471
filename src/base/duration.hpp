#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ridge {

// Reads the value of `option`: "2", "2.5s", "40ms", "100us" or "420ns". Nothing if it is empty.
// Throws UsageError.
std::optional<int64_t> ParseDurationNs(std::string_view option, std::string_view text);

}  // namespace ridge
