#include "store/workload/dispatch_match.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>

namespace ridge {
namespace {

// One of the two runs, with its launches sorted into groups of like ones.
struct Side {
  explicit Side(const Workload& run, std::span<const uint64_t> recorded = {})
      : workload(run), numbers(recorded) {
    for (const Dispatch& dispatch : run.dispatches) gpu_order.try_emplace(dispatch.gpu_id);
    int32_t position = 0;
    for (auto& entry : gpu_order) entry.second = position++;
  }

  [[nodiscard]] bool HasShapes() const {
    return std::ranges::any_of(workload.shapes,
                               [](const LaunchShape& shape) { return shape.grid_size > 0; });
  }
  [[nodiscard]] bool HasGrid(DispatchIndex index) const {
    return workload.shapes[workload.dispatches[index].shape].grid_size > 0;
  }
  [[nodiscard]] std::tuple<int32_t, int32_t, int64_t> Id(DispatchIndex index) const {
    const Dispatch& dispatch = workload.dispatches[index];
    return {dispatch.rank, dispatch.process, dispatch.id};
  }

  const Workload& workload;
  std::span<const uint64_t> numbers;     // Of each dispatch; if empty, its place in its group.
  std::map<int32_t, int32_t> gpu_order;  // Tools number the same GPUs differently.
  std::vector<uint32_t> group_of;        // For each dispatch.
};

// Numbers the groups of both sides alike, and returns how many there are.
size_t AssignGroups(Side& base, Side& other, MatchBy by, bool use_gpu) {
  const bool use_shape = by == MatchBy::kKernelAndShape && base.HasShapes() && other.HasShapes();
  const auto size = [&](double value) { return use_shape && !std::isnan(value) ? value : -1; };
  std::unordered_map<std::string_view, size_t> names;
  std::map<std::tuple<size_t, double, double, int32_t, int32_t, int32_t>, uint32_t> groups;
  for (Side* side : {&base, &other}) {
    std::vector<size_t> name_of;
    for (const Kernel& kernel : side->workload.kernels) {
      name_of.push_back(names.try_emplace(kernel.name, names.size()).first->second);
    }
    for (const Dispatch& dispatch : side->workload.dispatches) {
      const LaunchShape& shape = side->workload.shapes[dispatch.shape];
      const std::tuple key(name_of[dispatch.kernel], size(shape.grid_size),
                           size(shape.workgroup_size), dispatch.rank, dispatch.process,
                           use_gpu ? side->gpu_order[dispatch.gpu_id] : 0);
      side->group_of.push_back(groups.try_emplace(key, groups.size()).first->second);
    }
  }
  return groups.size();
}

// The number and index of each launch of each group, by number.
using Groups = std::vector<std::vector<std::pair<uint64_t, DispatchIndex>>>;

Groups Members(const Side& side, size_t group_count) {
  Groups groups(group_count);
  for (DispatchIndex i = 0; i < side.group_of.size(); ++i) {
    auto& group = groups[side.group_of[i]];
    group.emplace_back(side.numbers.empty() ? group.size() : side.numbers[i], i);
  }
  for (auto& group : groups) {
    if (!std::ranges::is_sorted(group)) std::ranges::sort(group);
  }
  return groups;
}

std::vector<DispatchIndex> PairWithinGroups(const Groups& base, const Groups& other, size_t count) {
  std::vector<DispatchIndex> match(count, kNoDispatch);
  for (size_t group = 0; group < base.size(); ++group) {
    auto twin = base[group].begin();
    for (const auto& [number, index] : other[group]) {
      while (twin != base[group].end() && twin->first < number) ++twin;
      if (twin != base[group].end() && twin->first == number) match[index] = (twin++)->second;
    }
  }
  return match;
}

// The pairs that ids make, or nothing if some id stands for unlike launches in the two runs or
// no id is in both.
std::vector<DispatchIndex> MatchIds(const Side& base, const Side& other) {
  std::map<std::tuple<int32_t, int32_t, int64_t>, DispatchIndex> unpaired;
  for (DispatchIndex i = 0; i < base.group_of.size(); ++i) {
    if (!unpaired.emplace(base.Id(i), i).second) return {};
  }
  std::vector<DispatchIndex> match(other.group_of.size(), kNoDispatch);
  for (DispatchIndex i = 0; i < match.size(); ++i) {
    const auto partner = unpaired.extract(other.Id(i));
    if (!partner) continue;
    if (base.group_of[partner.mapped()] == other.group_of[i]) {
      match[i] = partner.mapped();
    } else if (base.HasGrid(partner.mapped()) == other.HasGrid(i)) {
      return {};
    }
  }
  if (unpaired.size() == base.group_of.size()) return {};
  return match;
}

}  // namespace

std::vector<DispatchIndex> MatchDispatches(const Workload& base, const Workload& other,
                                           MatchBy by) {
  Side base_side(base);
  Side other_side(other);
  const size_t group_count = AssignGroups(
      base_side, other_side, by, base_side.gpu_order.size() == other_side.gpu_order.size());
  const auto base_groups = Members(base_side, group_count);
  const auto other_groups = Members(other_side, group_count);
  const auto same_size = [](const auto& a, const auto& b) { return a.size() == b.size(); };
  if (!std::ranges::equal(base_groups, other_groups, same_size)) {
    if (auto by_id = MatchIds(base_side, other_side); !by_id.empty()) return by_id;
  }
  return PairWithinGroups(base_groups, other_groups, other.dispatches.size());
}

std::vector<DispatchIndex> MatchDispatches(const Workload& base,
                                           std::span<const uint64_t> base_numbers,
                                           const Workload& other,
                                           std::span<const uint64_t> other_numbers) {
  Side base_side(base, base_numbers);
  Side other_side(other, other_numbers);
  const size_t group_count =
      AssignGroups(base_side, other_side, MatchBy::kKernel, /*use_gpu=*/false);
  return PairWithinGroups(Members(base_side, group_count), Members(other_side, group_count),
                          other.dispatches.size());
}

}  // namespace ridge
