#pragma once

#include "record/records.hpp"
#include "store/workload/workload.hpp"

namespace ridge::native {

record::Device ToRecord(const Device& device);

// Throws Error for a vendor that this version does not know.
Device FromRecord(const record::Device& stored);

LaunchShape FromRecord(const record::Shape& stored);

}  // namespace ridge::native
