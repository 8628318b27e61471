#include "store/workload/launch_classes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <vector>

#include "select/likeness.hpp"
#include "store/workload/launch_family.hpp"

namespace ridge {
namespace {

auto PlaceOf(const Dispatch& dispatch) {
  return std::tuple(dispatch.rank, dispatch.process, dispatch.gpu_id);
}

// A launch that shared the GPU with another is slower for it, so its time says nothing of its work.
std::vector<bool> FindOverlapped(const std::vector<Dispatch>& dispatches) {
  std::vector<DispatchIndex> order(dispatches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](DispatchIndex i) {
    return std::tuple(PlaceOf(dispatches[i]), dispatches[i].start_ns);
  });
  std::vector<bool> overlapped(dispatches.size());
  DispatchIndex latest = order.empty() ? 0 : order.front();  // The one so far that ends last.
  for (const DispatchIndex index : order) {
    const Dispatch& now = dispatches[index];
    const Dispatch& before = dispatches[latest];
    const bool same_place = PlaceOf(now) == PlaceOf(before);
    if (same_place && index != latest) {
      const int64_t shared = std::min(now.end_ns, before.end_ns) - now.start_ns;
      if (shared > (now.end_ns - now.start_ns) / 10) overlapped[index] = true;
      if (shared > (before.end_ns - before.start_ns) / 10) overlapped[latest] = true;
    }
    if (!same_place || now.end_ns > before.end_ns) latest = index;
  }
  return overlapped;
}

void AddPassEvidence(const Workload& workload, std::vector<LaunchEvidence>& evidence) {
  for (size_t p = 0; p < workload.passes.size(); ++p) {
    const Pass& pass = workload.passes[p];
    const CounterColumn* sentinel = pass.Find(kSentinelCounter);
    if (!sentinel) sentinel = pass.Find(kPatchedSentinelCounter);
    for (size_t row = 0; row < pass.dispatches.size(); ++row) {
      LaunchEvidence& launch = evidence[pass.dispatches[row]];
      launch.passes |= uint64_t{1} << (p % 64);
      if (sentinel && std::isnan(launch.instructions)) launch.instructions = sentinel->values[row];
    }
  }
}

std::vector<LaunchEvidence> GatherEvidence(const Workload& workload,
                                           std::span<const uint64_t> buffer_hashes) {
  std::vector<LaunchEvidence> evidence(workload.dispatches.size());
  AddPassEvidence(workload, evidence);
  const std::vector<bool> overlapped = FindOverlapped(workload.dispatches);
  for (size_t i = 0; i < evidence.size(); ++i) {
    LaunchEvidence& launch = evidence[i];
    launch.arguments = workload.dispatches[i].arguments_hash;
    if (!buffer_hashes.empty()) launch.buffers = buffer_hashes[i];
    if (launch.passes != 0 || !overlapped[i]) {
      launch.duration_ns = workload.dispatches[i].duration_ns;
    }
  }
  return evidence;
}

}  // namespace

void AssignLaunchClasses(Workload& workload, std::span<const uint64_t> buffer_hashes) {
  const std::vector<LaunchEvidence> evidence = GatherEvidence(workload, buffer_hashes);
  using FamilyKey = std::tuple<decltype(PlaceOf({})), KernelIndex, ShapeIndex>;
  std::map<FamilyKey, std::vector<DispatchIndex>> families;
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i) {
    const Dispatch& dispatch = workload.dispatches[i];
    families[{PlaceOf(dispatch), dispatch.kernel, dispatch.shape}].push_back(i);
  }

  workload.class_count = 0;
  std::vector<LaunchEvidence> launches;
  for (const auto& [key, members] : families) {
    launches.clear();
    for (const DispatchIndex index : members) launches.push_back(evidence[index]);
    const std::vector<uint32_t> labels = SplitFamily(launches);
    for (size_t i = 0; i < members.size(); ++i) {
      workload.dispatches[members[i]].launch_class = workload.class_count + labels[i];
    }
    workload.class_count += *std::ranges::max_element(labels) + 1;
  }
}

}  // namespace ridge
