#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "record/trace.hpp"

namespace ridge::collect {

// As PlacesAt, by running addr2line and readelf. Throws Error if they are missing.
std::vector<std::vector<record::SourcePlace>> PlacesFromBinutils(
    const std::filesystem::path& binary, std::span<const uint64_t> addresses);

}  // namespace ridge::collect
