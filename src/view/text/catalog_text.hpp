#pragma once

#include <string>

#include "metrics/catalog.hpp"

// The catalog itself, for people.
namespace ridge {

// Ids, labels, names and units; a per-instance table is listed once, not for each.
std::string MetricListText(const Catalog& catalog, const Device& device, bool with_descriptions);

std::string BlockListText(const Catalog& catalog, const Device& device);

// The page docs/metrics.md.
std::string MetricReferenceMarkdown(const Catalog& catalog);

}  // namespace ridge
