#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collect/plan/planner.hpp"
#include "metrics/catalog.hpp"
#include "record/records.hpp"

namespace ridge::collect {

// Packs the groups into as few passes as the slots of their hardware blocks allow. Within that
// number, a group is kept in one pass where it fits, and the summary's groups come first. Counters
// of no block of `arch` are left out. Throws Error if the slots of `arch` are not known.
Planned PlanAmdPasses(const Catalog& catalog, const std::string& arch,
                      const std::vector<CounterGroup>& groups);

// Puts "X[0]", "X[1]", ... in the place of "X[]", and likewise for engines and CUs, where the
// device's facts give their number.
void ListInstances(const record::Device& device, record::Plan& plan);

// The catalog's spelling of a counter that a user named.
std::string AmdSpelling(std::string_view name);

}  // namespace ridge::collect
