#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collect/plan/planner.hpp"
#include "metrics/catalog.hpp"
#include "record/records.hpp"
#include "record/timer.hpp"

// From what the user asks for to the counters to plan.
namespace ridge::collect {

// For the `-b` tokens (none: every block), most useful first. Throws UsageError for a bad token.
std::vector<CounterGroup> GroupsForBlocks(const Catalog& catalog, const Device& kind,
                                          const std::vector<std::string>& blocks);

// What the timer cannot give, to go before those.
std::vector<CounterGroup> GroupsForFocus(const Catalog& catalog, const Device& kind);

std::vector<record::TimerPass> TimerPassesFor(const Catalog& catalog, const Device& kind);

// A group for each line of counter names. Throws Error if the file has none.
std::vector<CounterGroup> GroupsFromFile(const std::filesystem::path& path, GpuApi api);

// Leaves out the groups that `plan` already has.
void DropPlanned(const record::Plan& plan, std::vector<CounterGroup>& groups);

}  // namespace ridge::collect
