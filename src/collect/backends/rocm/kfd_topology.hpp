#pragma once

#include <vector>

#include "metrics/catalog.hpp"
#include "record/records.hpp"

namespace ridge::collect {

// The AMD GPUs that a program started from here would see, under its numbers for them, as the
// kernel driver describes them in sysfs: /sys, or $RIDGE_SYSFS. Each partition is a GPU. The
// property "kfd_node" is the node id of rocprofiler-sdk's agent. Empty without the driver.
std::vector<record::Device> FindAmdGpus(const Catalog& catalog);

}  // namespace ridge::collect
