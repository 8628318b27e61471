#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace ridge {

struct JobRank {
  int rank = 0;
  int size = 0;  // 0 if the launcher does not say.
};
inline constexpr JobRank kOnlyProcess{.rank = 0, .size = 1};

// This process's place in a job started by mpirun, srun, torchrun or the like.
std::optional<JobRank> RankFromEnvironment();
// The same for another process, given the value of each of its variables.
using VariableLookup = std::function<std::optional<std::string_view>(const char* name)>;
std::optional<JobRank> RankFrom(const VariableLookup& lookup);

// What tells that job from others, and is the same in all its ranks. Empty if nothing does.
std::string JobIdFromEnvironment();

}  // namespace ridge
