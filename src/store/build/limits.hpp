#pragma once

#include <cstddef>
#include <cstdint>

// What the importers refuse. docs/inputs.md and docs/exporting.md state the same figures.
namespace ridge::limits {

inline constexpr uint64_t kFileBytes = uint64_t{64} << 30;  // On disk, and once decompressed.
inline constexpr size_t kLineBytes = size_t{16} << 20;      // Also a JSON value.
inline constexpr size_t kPreambleBytes = size_t{16} << 20;  // What may precede a CSV header.
inline constexpr size_t kRecordValues = size_t{1} << 20;    // In one JSON record.
inline constexpr size_t kCounters = 16384;
inline constexpr size_t kCounterSets = 1024;  // In one long-form file.
inline constexpr size_t kNesting = 64;        // Of JSON values, and of ROCTX ranges.

// The most repetitive real recordings compress about 150 times, and padding 1,000 times.
inline constexpr uint64_t kCompressionRatio = 500;
inline constexpr uint64_t kBytesAtAnyRatio = uint64_t{64} << 20;

// rocpd's own views need fewer than 10.
inline constexpr uint64_t kSqlStepsPerByte = 200;

// Of another tool's trace: its different names, and as much again of arguments; its tracks; and
// its times, which leave room for sums.
inline constexpr size_t kTraceTextBytes = size_t{48} << 20;
inline constexpr size_t kTraceTracks = 500'000;
inline constexpr int64_t kLatestNs = int64_t{1} << 62;

inline constexpr int kSearchDepth = 6;
inline constexpr size_t kSearchEntries = 200'000;

}  // namespace ridge::limits
