#pragma once

#include <cstdint>

namespace ridge {

// Whether command lines and host names may be stored or shown. See docs/privacy.md.
enum class Privacy : uint8_t { kShared, kWithPrivate };

}  // namespace ridge
