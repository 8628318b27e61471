#pragma once

#include "import/traces/viewer_event.hpp"

namespace ridge {

// Early versions have the steps in it too.
inline bool IsOperatorCategory(std::string_view category) {
  return category == "cpu_op" || category == "Operator";
}

// If torch.profiler's range is a Python frame, a module or an operator, says so in its flags, and
// in its `site` as NestedSites takes it.
void MarkTorchFrame(const FiledEvent& filed, timeline::Event& range, TraceBuilder& builder);

// The `value` that NestedSites wants for an operator's range.
double SequenceValueOf(const FiledEvent& filed);

}  // namespace ridge
