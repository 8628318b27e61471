#pragma once

#include "import/traces/viewer_event.hpp"

namespace ridge {

// If torch.profiler's range is a Python frame, a module or an operator, says so in its `site` and
// `value`, as NestedSites takes them.
void MarkTorchFrame(const FiledEvent& filed, timeline::Event& range, TraceBuilder& builder);

}  // namespace ridge
