#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <vector>

#include "store/timeline/event_filter.hpp"
#include "store/workload/workload.hpp"
#include "view/export/trace/viewer_layout.hpp"

namespace ridge {

enum class TraceFormat { kPerfetto, kChrome };

struct TraceExportOptions {
  TraceFormat format = TraceFormat::kPerfetto;
  EventChoice events;
  DescribeKernel describe_kernel;
  uint64_t max_bytes = std::numeric_limits<uint64_t>::max();
  std::vector<Note> notes;  // To show in the file.
};

struct TraceExportResult {
  uint64_t events = 0;  // In the file, where a slice of merged events is one.
  uint64_t bytes = 0;
  std::vector<Note> notes;
};

// Streams a timeline into a file for a viewer. If that would be over `max_bytes`, the shortest
// events are merged until it is not. Throws Error if no event is chosen, or no merging is enough.
TraceExportResult ExportTrace(const timeline::Timeline& source, const TraceExportOptions& options,
                              const std::filesystem::path& path);

}  // namespace ridge
