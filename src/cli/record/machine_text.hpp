#pragma once

#include <string>

#include "metrics/catalog.hpp"

namespace ridge {

// What can be collected on this machine and how to get the rest, found by trying. With
// `with_specs`, also the facts of each GPU.
std::string MachineText(const Catalog& catalog, bool with_specs);

}  // namespace ridge
