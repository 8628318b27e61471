#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/catalog.hpp"

// What the names in a formula refer to.
namespace ridge {

// The formula that says a chip has no such thing.
inline constexpr std::string_view kNone = "none";

// What a formula can read from the dispatch: its duration, then the members of LaunchShape.
inline constexpr std::array<std::string_view, 8> kDispatchFields{
    "duration_ns",   "grid_size", "workgroup_size", "lds_bytes",
    "scratch_bytes", "vgprs",     "agprs",          "sgprs"};

// Whether the catalog has a term or metric of that name, for any chip.
bool IsDefinition(const Catalog& catalog, std::string_view name);

// This chip's formula for a term or metric, or null.
const Formula* FindDefinition(const Catalog& catalog, const Lineage& lineage,
                              std::string_view name);

// Everything a formula depends on, through any terms and metrics.
struct FormulaNames {
  std::vector<std::string> counters;     // In order of first use; "X[]" or "X[SE]" for instances.
  std::vector<std::string> definitions;  // Terms and metrics, in order of first use.
  std::set<std::string> facts;
  std::set<std::string> fields;
  bool is_on_this_chip = true;
};

// Which arguments of either() to follow.
enum class Alternatives { kFirstOnThisChip, kAll };

// Throws Error for an unknown name or a cycle.
FormulaNames NamesUsedBy(const Formula& formula, const Catalog& catalog, const Lineage& lineage,
                         Alternatives alternatives);

}  // namespace ridge
