#pragma once

#include <memory>

#include "import/import.hpp"
#include "store/timeline/timeline.hpp"

namespace ridge {

// A workload with the trace's kernels as its dispatches, if it has any, and no counters. Where the
// options allow it, a long trace comes back as Workload::totals describes.
Workload WorkloadOfTrace(std::shared_ptr<const timeline::Timeline> trace,
                         const ImportOptions& options);

}  // namespace ridge
