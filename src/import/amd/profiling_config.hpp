#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "store/workload/dispatch_match.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// The options of `rocprof-compute profile` that bear on reading what it recorded.
struct ProfilingConfig {
  std::vector<std::string> blocks;  // The `-b` tokens.
  MatchBy join_by = MatchBy::kKernelAndShape;
  bool multiplexed = false;
  bool ids_from_one = false;  // Recorded by 3.10 or later.
};

// The defaults if there is no such file, as before 3.2, or, with a note, if it is damaged.
ProfilingConfig ReadProfilingConfig(const std::filesystem::path& path, std::vector<Note>& notes);

}  // namespace ridge
