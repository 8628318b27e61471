#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "analysis/kernels/metric_columns.hpp"
#include "base/privacy.hpp"
#include "view/export/trace_export.hpp"

namespace ridge {

struct TraceSource {
  std::shared_ptr<const timeline::Timeline> events;
  std::filesystem::path path;  // The folder or file that was read.
  std::vector<Note> notes;     // About the recording.
};

// Opens any recording for ExportTrace. A trace is streamed. Dispatches are held in memory only for
// what a timeline lacks, counters and ids; `options` then gets their metrics and their selection.
TraceSource OpenTraceSource(const Catalog& catalog, const std::filesystem::path& path,
                            const MetricChoice& metrics, Privacy privacy,
                            TraceExportOptions& options);

}  // namespace ridge
