#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace ridge::record {

// XXH3, 64 bits. Hashes are stored, so the function must stay as it is.
uint64_t Hash(std::string_view bytes, uint64_t seed = 0);

template <typename T>
uint64_t HashValues(std::span<const T> values) {
  return Hash({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace ridge::record
