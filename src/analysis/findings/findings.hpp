#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/catalog.hpp"
#include "metrics/estimate.hpp"

namespace ridge {

struct Analysis;

struct Evidence {
  std::string metric;
  std::string label;
  std::string unit;
  double value = 0;
  std::optional<Estimate> estimate;
};

struct Finding {
  std::string rule;
  // Into Analysis::kernels. A finding from a timeline has none, and is about the whole program.
  std::optional<size_t> kernel;
  std::string limiter;  // What it was found under: "DRAM", "latency".
  std::string problem;
  std::vector<Evidence> evidence;
  std::string advice;
  std::string assumption;  // Behind the speed-up.
  double speedup_low = 1;  // Of the kernel. The range is never wider than a factor of two.
  double speedup_high = 1;
  double program_percent =
      0;  // The share of the selection's time that the cure is expected to save.
  std::vector<std::string>
      sources;  // "dir/file:line", the likeliest first, if the code is at hand.
  std::optional<Estimate> estimate;  // That of the least certain figure behind it.
};

// Walks the catalog's rules for each detailed kernel. The greatest gain for the program comes
// first. A rule with an input that is missing or suspect does not apply.
std::vector<Finding> FindCauses(const Catalog& catalog, const Analysis& analysis);

}  // namespace ridge
