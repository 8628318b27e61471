#pragma once

#include <string>

#include "analysis/kernels/explanation.hpp"
#include "tables/table.hpp"

namespace ridge {

// A metric's meaning and formulas, with the terms that those use: for one chip, or for every
// target if `lineage` is null.
std::string DefinitionText(const Catalog& catalog, const std::string& name, const Lineage* lineage,
                           size_t width = 100);

// "50.4 percent (measured)".
std::string TracedValueText(const MetricValue& value, const std::string& unit);

Table InputTable(const Analysis& analysis, const MetricTrace& trace);

// Its value in a workload, and where each input came from.
std::string TraceText(const Analysis& analysis, const Entry& entry, const MetricTrace& trace);

}  // namespace ridge
