#include "analysis/compare/launch_matching.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace ridge {
namespace {

double KnownOrZero(double value) { return std::isnan(value) ? 0 : value; }

ShapeKey ShapeOf(const Workload& workload, const Dispatch& dispatch) {
  const LaunchShape& shape = workload.shapes[dispatch.shape];
  return {KnownOrZero(shape.grid_size), KnownOrZero(shape.workgroup_size)};
}

using Key = std::pair<ShapeKey, uint64_t>;

Key KeyOf(const Launches& side, size_t position, bool with_arguments) {
  return {ShapeOf(side.workload, side[position]),
          with_arguments ? side[position].arguments_hash : 0};
}

// `key_of` takes the side's number and a launch's position among that side's.
template <typename KeyAt>
std::vector<Match> Sort(const Sides& sides, KeyAt key_of) {
  std::map<Key, Match> by_key;
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < sides[side].Count(); ++i)
      by_key[key_of(side, i)].launches[side].push_back(sides[side].indices[i]);
  }
  std::vector<Match> classes;
  classes.reserve(by_key.size());
  for (auto& [key, match] : by_key) classes.push_back(std::move(match));
  return classes;
}

// Drops the classes with under `fewest` measured launches on a side, and says whether the rest hold
// more than `share` of either side's time.
bool KeepIfRepresentative(const Sides& sides, size_t fewest, double share,
                          std::vector<Match>& classes) {
  std::erase_if(classes, [&](const Match& match) {
    return std::ranges::any_of(match.In(sides), [&](const Launches& side) {
      return static_cast<size_t>(std::ranges::count_if(side.indices, [&](DispatchIndex index) {
               return IsMeasured(side.workload.dispatches[index]);
             })) < fewest;
    });
  });
  for (size_t side = 0; side < 2; ++side) {
    double kept_ns = 0;
    for (const Match& match : classes) kept_ns += TotalTime(match.In(sides)[side]);
    if (kept_ns > share * TotalTime(sides[side])) return true;
  }
  return false;
}

// Whether a key that `side` has where the other differs is among the other's keys, so that the
// difference is one of mix or order.
bool HasMovedKey(const Sides& sides, size_t side, bool with_arguments) {
  const Launches& other = sides[1 - side];
  std::set<Key> differing;
  for (size_t i = 0; i < other.Count(); ++i) {
    const Key key = KeyOf(sides[side], i, with_arguments);
    if (key != KeyOf(other, i, with_arguments)) differing.insert(key);
  }
  for (size_t i = 0; i < other.Count() && !differing.empty(); ++i) {
    if (differing.contains(KeyOf(other, i, with_arguments))) return true;
  }
  return false;
}

// Equally many launches, which are alike position by position or were replaced by new kinds.
bool AreInStep(const Sides& sides) {
  if (sides[0].Count() != sides[1].Count()) return false;
  const auto is_alike = [&](size_t i) {
    return KeyOf(sides[0], i, true) == KeyOf(sides[1], i, true);
  };
  if (std::ranges::all_of(std::views::iota(size_t{0}, sides[0].Count()), is_alike)) return true;
  return !HasMovedKey(sides, 0, true) && !HasMovedKey(sides, 1, true) &&
         !HasMovedKey(sides, 0, false);
}

}  // namespace

double TotalTime(const Launches& launches) {
  double total_ns = 0;
  for (size_t i = 0; i < launches.Count(); ++i) total_ns += KnownOrZero(launches[i].duration_ns);
  return total_ns;
}

std::vector<ShapeGroup> GroupByNameAndShape(const Sides& sides) {
  std::unordered_map<std::string_view, size_t> numbers;
  std::array<std::vector<size_t>, 2> number_of;
  for (size_t side = 0; side < 2; ++side) {
    for (const Kernel& kernel : sides[side].workload.kernels)
      number_of[side].push_back(numbers.try_emplace(kernel.name, numbers.size()).first->second);
  }
  std::vector<std::array<bool, 2>> has_shapes(numbers.size());
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < sides[side].Count(); ++i) {
      if (ShapeOf(sides[side].workload, sides[side][i]) != ShapeKey())
        has_shapes[number_of[side][sides[side][i].kernel]][side] = true;
    }
  }

  std::vector<ShapeGroup> groups;
  std::vector<std::map<ShapeKey, size_t>> places(numbers.size());
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < sides[side].Count(); ++i) {
      const Dispatch& dispatch = sides[side][i];
      const size_t name = number_of[side][dispatch.kernel];
      const ShapeKey shape = has_shapes[name][0] && has_shapes[name][1]
                                 ? ShapeOf(sides[side].workload, dispatch)
                                 : ShapeKey();
      const auto [place, is_new] = places[name].try_emplace(shape, groups.size());
      if (is_new) groups.push_back({.name = name, .shape = shape});
      groups[place->second].launches[side].push_back(sides[side].indices[i]);
      groups[place->second].total_ns[side] += KnownOrZero(dispatch.duration_ns);
    }
  }
  return groups;
}

std::vector<Match> MatchClasses(const Sides& sides) {
  constexpr double kNearlyAll = 0.8;
  constexpr double kMost = 0.5;
  std::vector<Match> classes;
  if (AreInStep(sides)) {
    const Launches& baseline = sides[0];
    classes = Sort(sides, [&](size_t /*side*/, size_t i) {
      return baseline.workload.class_count > 0 ? Key({}, baseline[i].launch_class)
                                               : KeyOf(baseline, i, true);
    });
    if (KeepIfRepresentative(sides, kFewestLaunches, kNearlyAll, classes)) return classes;
  }
  struct Attempt {
    bool with_arguments;
    size_t fewest;
    double share;
  };
  for (const Attempt& attempt :
       {Attempt{true, kFewestLaunches, kNearlyAll}, Attempt{false, kFewestLaunches, kNearlyAll},
        Attempt{false, 1, kMost}}) {
    classes = Sort(sides, [&](size_t side, size_t i) {
      return KeyOf(sides[side], i, attempt.with_arguments);
    });
    if (KeepIfRepresentative(sides, attempt.fewest, attempt.share, classes)) return classes;
  }
  return Sort(sides, [](size_t /*side*/, size_t /*position*/) { return Key(); });
}

bool HaveOtherArguments(const Sides& sides) {
  std::unordered_set<uint64_t> before;
  for (size_t i = 0; i < sides[0].Count(); ++i) before.insert(sides[0][i].arguments_hash);
  if (before.contains(0)) return false;
  before.insert(0);
  for (size_t i = 0; i < sides[1].Count(); ++i) {
    if (before.contains(sides[1][i].arguments_hash)) return false;
  }
  return true;
}

}  // namespace ridge
