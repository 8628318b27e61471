#pragma once

#include <string>
#include <vector>

#include "metrics/layout.hpp"
#include "view/grafana/panels.hpp"

// The pickers at the top of a dashboard, and the parameters that pass them on.
namespace ridge::grafana {

enum class Side : uint8_t { kCurrent, kBaseline };

inline constexpr std::string_view kNormalizationParameter = "&normalization=${normalization}";
inline constexpr std::string_view kTopParameter = "&top=${top}";
// It holds block ids, and a panel is repeated for each.
inline constexpr std::string_view kCompareVariable = "compare";

std::vector<Json> Variables(const Layout& layout);

// The parameters that select one side's launches for a route that knows only one.
std::string SelectionParameters(Side side);

// The same for a route that compares the two.
std::string ComparisonParameters();

}  // namespace ridge::grafana
