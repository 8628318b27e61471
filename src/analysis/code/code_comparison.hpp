#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/code/code_report.hpp"
#include "analysis/compare/comparison.hpp"

namespace ridge {

// A number that either side may lack.
struct CodeChange {
  std::string_view name;
  std::optional<uint32_t> baseline;
  std::optional<uint32_t> current;
};

// A loop that is on one side only has kNone for the other.
struct LoopPair {
  isa::LoopIndex baseline = isa::kNone;
  isa::LoopIndex current = isa::kNone;
  std::vector<CodeChange> changes;
};

struct FunctionPair {
  const FunctionReport* baseline = nullptr;
  const FunctionReport* current = nullptr;
  PairedBy rule = PairedBy::kName;
  std::vector<CodeChange> changes;   // In resources, occupancy and counts.
  std::vector<CodeChange> findings;  // In the instructions that each rule objects to.
  std::vector<LoopPair> loops;       // Those that changed.

  [[nodiscard]] bool IsSame() const { return changes.empty() && findings.empty() && loops.empty(); }
};

struct CodeComparison {
  std::vector<FunctionPair> pairs;  // In the order of the current report.
  std::vector<const FunctionReport*> only_in_baseline;
  std::vector<const FunctionReport*> only_in_current;
};

// The result points into both reports.
CodeComparison CompareCode(const CodeReport& baseline, const CodeReport& current);

}  // namespace ridge
