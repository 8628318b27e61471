#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "store/workload/workload.hpp"

// Which launches of two runs stand for each other. Every array of two has the baseline first.
namespace ridge {

// Some launches of one run, in ascending order.
struct Launches {
  const Workload& workload;
  std::span<const DispatchIndex> indices;

  [[nodiscard]] size_t Count() const { return indices.size(); }
  const Dispatch& operator[](size_t position) const {
    return workload.dispatches[indices[position]];
  }
};

using Sides = std::array<Launches, 2>;

struct Match {
  std::array<std::vector<DispatchIndex>, 2> launches;

  [[nodiscard]] bool IsOnBothSides() const { return !launches[0].empty() && !launches[1].empty(); }
  [[nodiscard]] Sides In(const Sides& runs) const {
    return {{{runs[0].workload, launches[0]}, {runs[1].workload, launches[1]}}};
  }
};

// Work-items in the grid and in a workgroup; 0 where unknown.
using ShapeKey = std::array<double, 2>;

// The launches of one kernel name and one shape. One side may have none.
struct ShapeGroup : Match {
  size_t name = 0;  // The same for the groups of one kernel.
  ShapeKey shape{};
  std::array<double, 2> total_ns{};  // Of those that have a time.
};

inline constexpr size_t kFewestLaunches = 3;

// Whether the launch has a time of its own.
inline bool IsMeasured(const Dispatch& dispatch) {
  return !std::isnan(dispatch.duration_ns) && !dispatch.duration_from_class;
}

// The sum of the times that are known.
double TotalTime(const Launches& launches);

// Shapes count only for kernels that have them on both sides.
std::vector<ShapeGroup> GroupByNameAndShape(const Sides& sides);

// Sorts two kernels' launches into classes that do the same work: by position where the runs
// launched in step, else by shape and arguments as far as they have those in common. Launches with
// no counterpart are left out; if that would be most, all are one class.
std::vector<Match> MatchClasses(const Sides& sides);

// Whether both sides have recorded arguments, with no value in common.
bool HaveOtherArguments(const Sides& sides);

}  // namespace ridge
