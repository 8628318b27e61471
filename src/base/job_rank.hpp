#pragma once

#include <optional>
#include <string>

namespace ridge {

struct JobRank {
  int rank = 0;
  int size = 0;  // 0 if the launcher does not say.
};
inline constexpr JobRank kOnlyProcess{.rank = 0, .size = 1};

// This process's place in a job started by mpirun, srun, torchrun or the like.
std::optional<JobRank> RankFromEnvironment();

// What tells that job from others, and is the same in all its ranks. Empty if nothing does.
std::string JobIdFromEnvironment();

}  // namespace ridge
