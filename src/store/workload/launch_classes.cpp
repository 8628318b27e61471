#include "store/workload/launch_classes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <vector>

#include "select/launch_classifier.hpp"

namespace ridge {
namespace {

constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

auto PlaceOf(const Dispatch& dispatch) {
  return std::tuple(dispatch.rank, dispatch.process, dispatch.gpu_id);
}

// A launch that shared the GPU with another is slower for it, so its time says nothing of its work.
std::vector<bool> FindOverlapped(const std::vector<Dispatch>& dispatches) {
  std::vector<DispatchIndex> order;
  order.reserve(dispatches.size());
  for (DispatchIndex i = 0; i < dispatches.size(); ++i) {
    if (!dispatches[i].disturbed) order.push_back(i);  // The others ran alone.
  }
  const auto start = [&](DispatchIndex i) {
    return std::tuple(PlaceOf(dispatches[i]), dispatches[i].start_ns);
  };
  if (!std::ranges::is_sorted(order, {}, start)) std::ranges::stable_sort(order, {}, start);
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

// The passes and instructions of the counted dispatches, and each dispatch's place among them.
struct Readings {
  explicit Readings(const Workload& workload) : places(workload.dispatches.size(), kNone) {
    for (size_t p = 0; p < workload.passes.size(); ++p) {
      const Pass& pass = workload.passes[p];
      if (pass.IsFromTimer()) continue;  // Its rows were worked out from the classes.
      const auto sentinel = std::ranges::find_if(pass.counters, IsSentinel, &CounterColumn::name);
      for (size_t row = 0; row < pass.dispatches.size(); ++row) {
        uint32_t& place = places[pass.dispatches[row]];
        if (place == kNone) place = counted.size();
        LaunchEvidence& launch = place < counted.size() ? counted[place] : counted.emplace_back();
        launch.passes.set(p % launch.passes.size());
        if (sentinel != pass.counters.end() && std::isnan(launch.instructions))
          launch.instructions = sentinel->values[row];
      }
    }
  }

  std::vector<LaunchEvidence> counted;
  std::vector<uint32_t> places;
};

// Puts the number of each dispatch's family in its `launch_class`, and returns how many there are.
uint32_t NumberFamilies(Workload& workload) {
  using Key = std::tuple<KernelIndex, ShapeIndex, decltype(PlaceOf({}))>;
  std::map<Key, uint32_t> numbers;
  std::vector<const std::pair<const Key, uint32_t>*> latest(workload.kernels.size());
  for (Dispatch& dispatch : workload.dispatches) {
    const Key key(dispatch.kernel, dispatch.shape, PlaceOf(dispatch));
    auto& entry = latest[dispatch.kernel];
    if (!entry || entry->first != key) entry = &*numbers.try_emplace(key, numbers.size()).first;
    dispatch.launch_class = entry->second;
  }
  return numbers.size();
}

}  // namespace

void AssignLaunchClasses(Workload& workload, std::span<const uint64_t> buffer_hashes) {
  const Readings readings(workload);
  const std::vector<bool> overlapped = FindOverlapped(workload.dispatches);
  const auto evidence_of = [&](DispatchIndex i, uint64_t position) {
    const bool is_counted = readings.places[i] != kNone;
    LaunchEvidence launch = is_counted ? readings.counted[readings.places[i]] : LaunchEvidence{};
    launch.position = position;
    launch.arguments = workload.dispatches[i].arguments_hash;
    if (!buffer_hashes.empty()) launch.buffers = buffer_hashes[i];
    if (is_counted || !overlapped[i]) launch.duration_ns = workload.dispatches[i].duration_ns;
    return launch;
  };

  struct Family {
    std::vector<LaunchEvidence> known;
    uint64_t launches = 0;
    uint64_t known_until = 0;
    ClassNumbers numbers;  // In the workload, of its classes.
  };
  std::vector<Family> families(NumberFamilies(workload));
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i) {
    constexpr uint64_t kMostFollowers = 64;
    Family& family = families[workload.dispatches[i].launch_class];
    const uint64_t position = family.launches++;
    if (readings.places[i] != kNone) family.known_until = position + 1 + kMostFollowers;
    if (position < family.known_until) family.known.push_back(evidence_of(i, position));
  }
  std::vector<LaunchClassifier> classifiers;
  classifiers.reserve(families.size());
  for (Family& family : families) {
    classifiers.emplace_back(family.known);
    family.launches = 0;
  }

  workload.class_count = 0;
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i) {
    uint32_t& number = workload.dispatches[i].launch_class;
    Family& family = families[number];
    const uint32_t own = classifiers[number].Classify(evidence_of(i, family.launches++));
    if (own >= family.numbers.size()) family.numbers.resize(own + 1, kNone);
    if (family.numbers[own] == kNone) family.numbers[own] = workload.class_count++;
    number = family.numbers[own];
  }
}

}  // namespace ridge
