#pragma once

#include <vector>

#include "metrics/catalog.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Names the device's model, fills in the facts that the recording lacks and corrects those that
// the chip table shows to be impossible, with a note for each change that moves a peak.
// `overrides` are the user's corrections, which always stand.
void CompleteDevice(const Catalog& catalog, const std::vector<Property>& overrides, Device& device,
                    std::vector<Note>& notes);

// The <GPU model> in the path of a workload that is recorded on this AMD GPU.
std::string FolderNameOf(const Catalog& catalog, const Device& device);

}  // namespace ridge
