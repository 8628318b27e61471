#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "collect/plan/planner.hpp"

namespace ridge::collect {

// Planning asks the vendor's library thousands of questions, so plans are kept in the user's cache
// folder. `installed` is a second folder, of plans that the build made. `planner` names all that a
// plan depends on besides its groups. `make` returns an EncodePlanned text.
Planned CachedPlan(const std::filesystem::path& installed, std::string_view planner,
                   const std::vector<CounterGroup>& groups,
                   const std::function<std::string()>& make);

std::string EncodePlanned(const Planned& planned);

}  // namespace ridge::collect
