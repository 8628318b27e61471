#include "analysis/compare/repetition.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace ridge {
namespace {

// The share of a run's time in which it may differ from the other by more than its length.
constexpr double kMostOtherwise = 0.05;
// So many launches in a process are no loop.
constexpr double kFewLaunches = 4;

enum class Role : uint8_t { kRepeats, kUnchanged, kOther };

double CountOf(const ShapeGroup& group, size_t side) {
  return static_cast<double>(group.launches[side].size());
}

double RatioOf(const ShapeGroup& group) { return CountOf(group, 1) / CountOf(group, 0); }

// The median, by time, among the groups whose number of launches changed; 1 if there are none.
double TypicalRatio(std::span<const ShapeGroup> groups) {
  std::vector<std::pair<double, double>> ratios;
  double left_ns = 0;
  for (const ShapeGroup& group : groups) {
    if (!group.IsOnBothSides() || RatioOf(group) == 1) continue;
    ratios.emplace_back(RatioOf(group), group.total_ns[0]);
    left_ns += group.total_ns[0] / 2;
  }
  std::ranges::sort(ratios);
  for (const auto& [ratio, time_ns] : ratios) {
    if ((left_ns -= time_ns) <= 0) return ratio;
  }
  return 1;
}

// Whether the launches grew by the factor. A kernel of the loop may also be launched in a warm-up,
// or be left out of the first turn, so a few of them, or a tenth, need not.
bool Fits(double before, double after, double factor) {
  const double shorter = factor > 1 ? before : after;
  const double longer = factor > 1 ? after : before;
  const double repeated = (longer - shorter) / (std::max(factor, 1 / factor) - 1);
  return std::abs(shorter - repeated) <
         std::max(0.1 * shorter, std::min(kFewLaunches, 0.45 * shorter));
}

// The kernels whose launches grew by the factor in all, but not shape by shape.
struct Reshaped {
  // The longer run has the shorter one's shapes and more, as for attention while decoding. Such a
  // kernel repeats as a whole. The ratio of its launches, by name.
  std::map<size_t, double> growing;
  bool has_replaced = false;  // Each run has shapes of its own, as for another batch size.
};

Reshaped FindReshaped(std::span<const ShapeGroup> groups, double factor) {
  struct Shapes {
    std::array<double, 2> launches{};
    std::array<bool, 2> lacks_one{};
  };
  std::map<size_t, Shapes> kernels;
  for (const ShapeGroup& group : groups) {
    Shapes& shapes = kernels[group.name];
    for (size_t side = 0; side < 2; ++side) {
      shapes.launches[side] += CountOf(group, side);
      if (CountOf(group, side) == 0) shapes.lacks_one[side] = true;
    }
  }
  const size_t longer = factor > 1 ? 1 : 0;
  Reshaped reshaped;
  for (const auto& [name, shapes] : kernels) {
    const auto [before, after] = shapes.launches;
    if (!shapes.lacks_one[1 - longer] || !Fits(before, after, factor)) continue;
    if (shapes.lacks_one[longer]) {
      reshaped.has_replaced = true;
    } else {
      reshaped.growing[name] = after / before;
    }
  }
  return reshaped;
}

// 1 if the group's time followed its number of launches, and 0 if it stayed as it was.
double Elasticity(const ShapeGroup& group) {
  return std::log(group.total_ns[1] / group.total_ns[0]) / std::log(RatioOf(group));
}

// A kernel that strides over its input keeps its shape when the batch doubles. Its time makes up
// for the launches, and its arguments or other kernels' shapes change.
bool IsRebatched(const Sides& sides, const ShapeGroup& group, const Reshaped& reshaped) {
  return Elasticity(group) < 0.5 && (reshaped.has_replaced || HaveOtherArguments(group.In(sides)));
}

// With no grids or arguments to go by, a larger batch shows in that nearly all of the time is in
// kernels whose launches are as much longer as they are fewer.
bool SeemsRebatched(const Sides& sides, std::span<const ShapeGroup> groups) {
  double all_ns = 0;
  double rebatched_ns = 0;
  for (const ShapeGroup& group : groups) {
    all_ns += group.total_ns[0];
    const bool has_grid = group.shape.front() != 0;
    if (!group.IsOnBothSides() || has_grid || RatioOf(group) > 0.75) continue;
    if (group.In(sides)[0][0].arguments_hash == 0 && std::abs(Elasticity(group)) < 0.25)
      rebatched_ns += group.total_ns[0];
  }
  return rebatched_ns > 0.8 * all_ns;
}

Role RoleOf(const Sides& sides, const ShapeGroup& group, double factor, const Reshaped& reshaped) {
  if (reshaped.growing.contains(group.name)) return Role::kRepeats;
  if (!group.IsOnBothSides()) return Role::kOther;
  if (RatioOf(group) == 1) return Role::kUnchanged;
  const bool repeats =
      Fits(CountOf(group, 0), CountOf(group, 1), factor) && !IsRebatched(sides, group, reshaped);
  return repeats ? Role::kRepeats : Role::kOther;
}

// Whether some process makes unchanged launches well after its loop's start and before its end.
bool HasUnchangedInLoop(const Launches& run, const std::vector<Role>& role_of_dispatch) {
  struct Progress {
    double length = 0;
    double done = 0;
    int unchanged = 0;
  };
  std::map<std::pair<int, int>, Progress> processes;
  for (size_t i = 0; i < run.Count(); ++i) {
    if (role_of_dispatch[run.indices[i]] == Role::kRepeats)
      ++processes[{run[i].rank, run[i].process}].length;
  }
  for (size_t i = 0; i < run.Count(); ++i) {
    Progress& loop = processes[{run[i].rank, run[i].process}];
    const Role role = role_of_dispatch[run.indices[i]];
    if (role == Role::kRepeats) ++loop.done;
    const bool is_inside = loop.done > 0.3 * loop.length && loop.done < 0.95 * loop.length;
    if (role == Role::kUnchanged && is_inside && ++loop.unchanged > 1) return true;
  }
  return false;
}

// What repeats, as the shorter run has it.
struct Loop {
  std::set<size_t> names;
  double most_launches = 0;  // Of a group.
};

// What is launched nearly as often as the loop's kernels, or many times and for a good share of the
// run, is a loop of its own. One kernel alone is weak evidence of a loop, so less passes beside it.
bool LooksLikeStartUp(const Sides& sides, const ShapeGroup& group, double share, const Loop& loop) {
  const Launches launches = group.In(sides)[CountOf(group, 1) > CountOf(group, 0) ? 1 : 0];
  const auto count = static_cast<double>(launches.Count());
  if (count >= loop.most_launches) return false;
  std::set<std::pair<int, int>> processes;
  for (size_t i = 0; i < launches.Count(); ++i)
    processes.emplace(launches[i].rank, launches[i].process);
  const bool is_alone = loop.names.size() == 1;
  if (count <= kFewLaunches * static_cast<double>(processes.size()))
    return !is_alone || 2 * count <= loop.most_launches;
  return share < 0.1 && (is_alone ? 10 : 2) * count <= loop.most_launches;
}

}  // namespace

Repetition FindRepetition(const Sides& sides, std::span<const ShapeGroup> groups) {
  Repetition none = Repetition::None(groups.size());
  const double factor = TypicalRatio(groups);
  none.seems_rebatched = factor < 1 && SeemsRebatched(sides, groups);
  if (factor == 1 || none.seems_rebatched) return none;

  const size_t longer = factor > 1 ? 1 : 0;
  const Reshaped reshaped = FindReshaped(groups, factor);
  std::vector<Role> roles;
  std::vector<Role> role_of_dispatch(sides[longer].workload.dispatches.size());
  Loop loop;
  for (const ShapeGroup& group : groups) {
    const Role role = roles.emplace_back(RoleOf(sides, group, factor, reshaped));
    for (const DispatchIndex index : group.launches[longer]) role_of_dispatch[index] = role;
    if (role != Role::kRepeats) continue;
    loop.names.insert(group.name);
    loop.most_launches = std::max(loop.most_launches, CountOf(group, 1 - longer));
  }
  none.is_refuted = HasUnchangedInLoop(sides[longer], role_of_dispatch);
  if (none.is_refuted || loop.names.empty()) return none;

  const std::array<double, 2> run_ns{TotalTime(sides[0]), TotalTime(sides[1])};
  Repetition found{.factor = factor, .weights = none.weights};
  double share_otherwise = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    const ShapeGroup& group = groups[i];
    const double share = std::max(group.total_ns[0] / run_ns[0], group.total_ns[1] / run_ns[1]);
    const bool is_start_up = LooksLikeStartUp(sides, group, share, loop);
    if (roles[i] == Role::kRepeats) {
      const auto growing = reshaped.growing.find(group.name);
      found.weights[i] = 1 / (growing == reshaped.growing.end() ? RatioOf(group) : growing->second);
    } else if (roles[i] == Role::kOther) {
      share_otherwise += share;
      if (!is_start_up) found.weights[i] = 1 / factor;
    } else if (!is_start_up) {
      return none;
    }
  }
  return share_otherwise <= kMostOtherwise ? found : none;
}

Repetition RepetitionOfRuns(const Sides& sides) {
  Match all;
  for (size_t side = 0; side < 2; ++side) {
    all.launches[side].resize(sides[side].workload.dispatches.size());
    std::iota(all.launches[side].begin(), all.launches[side].end(), 0);
  }
  return FindRepetition(all.In(sides), GroupByNameAndShape(all.In(sides)));
}

}  // namespace ridge
