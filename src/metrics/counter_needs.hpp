#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/catalog.hpp"

// Which counters a choice of metrics depends on.
namespace ridge {

// The counters of one metric and its peak. "X[]", "X[SE]" and "X[CU]" stand for all instances.
struct CounterNeed {
  std::string metric;
  std::vector<std::string> counters;
  bool same_pass = false;    // They describe the same traffic only if read together.
  bool for_summary = false;  // The one-screen summary uses the metric.
};

// What to collect for the `-b` tokens (none: every block), most useful first: the summary's
// metrics, which are always included, then the tables in order. Throws UsageError for a bad token.
std::vector<CounterNeed> CounterNeeds(const Catalog& catalog, const Device& device,
                                      const std::vector<std::string>& block_tokens);

// What is counted for the top kernels where the timer is the first source: the focus metrics, and
// whatever the roofline and the rules need besides the summary and the timer's first pass.
std::vector<CounterNeed> FocusNeeds(const Catalog& catalog, const Device& device);

// Whether those metrics can use a recorded counter, under any normalisation or alternative.
std::function<bool(std::string_view)> UsableCounters(const Catalog& catalog, const Device& device,
                                                     const std::vector<std::string>& block_tokens);

}  // namespace ridge
