#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "import/recording.hpp"

namespace ridge {

struct Job {
  std::vector<Recording> recordings;
  std::vector<int32_t> ranks;  // Of each; empty for a recording that is no part of a job.
  std::vector<Note> notes;     // On the recordings that were left out.
  bool is_told_by_paths = false;
};

// Nothing unless the recordings are one run, or the ranks of one job. docs/inputs.md has the rules.
std::optional<Job> JobOf(std::span<const Recording> recordings);

}  // namespace ridge
