#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "store/workload/workload.hpp"
#include "team/mongo/connection.hpp"

namespace ridge::team {

// Turns the collections that rocprof-compute imported back into the workload `folder`. That tool
// appends when it imports again: the last import becomes the workload, and each earlier one a
// folder below it.
std::vector<Note> RebuildOldImport(mongo::Connection& connection, const std::string& database,
                                   const std::filesystem::path& folder);

}  // namespace ridge::team
