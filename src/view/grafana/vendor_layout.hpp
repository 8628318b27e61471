#pragma once

#include "metrics/layout.hpp"

namespace ridge::grafana {

// Every block, table, statistic and metric that any of the vendor's chips has, since one dashboard
// serves them all. Per-instance tables have one instance.
Layout VendorLayout(const Catalog& catalog, Maker maker);

}  // namespace ridge::grafana
