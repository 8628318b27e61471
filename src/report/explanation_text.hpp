#pragma once

#include <string>

#include "analysis/explanation.hpp"

namespace ridge {

// A metric's meaning and formulas, with the terms that those use: for one chip, or for every
// target if `lineage` is null.
std::string DefinitionText(const Catalog& catalog, const std::string& name, const Lineage* lineage);

// Its value in a workload, and where each input came from.
std::string TraceText(const Analysis& analysis, const Entry& entry, const MetricTrace& trace);

}  // namespace ridge
