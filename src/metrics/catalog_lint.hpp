#pragma once

#include <string>
#include <vector>

#include "metrics/catalog.hpp"

namespace ridge {

// What would break a report: unknown names and targets, cycles, rows without a metric, tables
// without a block. Checked whenever a user adds files.
std::vector<std::string> FindCatalogFaults(const Catalog& catalog);

// What the built-in catalog must not have either: a metric without label, unit or meaning, a
// unit that its formula contradicts, a definition that nothing uses.
std::vector<std::string> FindCatalogBlemishes(const Catalog& catalog);

}  // namespace ridge
