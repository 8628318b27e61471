#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "record/trace.hpp"

namespace ridge::collect {

// For each of some ascending addresses, from the binary's DWARF: its function and those inlined
// into that, outermost first, each with the line that it is at. None without DWARF.
// Throws Error if this machine has nothing to read that with.
std::vector<std::vector<record::SourcePlace>> PlacesAt(const std::filesystem::path& binary,
                                                       std::span<const uint64_t> addresses);

}  // namespace ridge::collect
