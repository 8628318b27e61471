#pragma once

#include <string>

#include "metrics/catalog.hpp"

namespace ridge::grafana {

// A dashboard for all of a vendor's chips, with a row for each block of the catalog.
std::string DashboardJson(const Catalog& catalog, Maker maker);

}  // namespace ridge::grafana
