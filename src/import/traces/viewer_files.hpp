#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "store/build/trace_builder.hpp"

// Readers of the two formats that trace viewers open, plain or gzipped. They throw Error for a file
// with no event. Without a `rank`, the one that the file names is used.
namespace ridge {

// It looks at the first `bytes` of the file.
bool IsChromeTrace(const std::filesystem::path& path, size_t bytes);
// The workload has no dispatches, unless the file has counters for its kernels.
Workload ReadChromeTrace(const std::filesystem::path& path, TraceBuilder& builder,
                         std::optional<int32_t> rank);

bool IsPerfettoTrace(const std::filesystem::path& path);
void ReadPerfettoTrace(const std::filesystem::path& path, TraceBuilder& builder,
                       std::optional<int32_t> rank);

}  // namespace ridge
