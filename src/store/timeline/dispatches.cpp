#include "store/timeline/dispatches.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "store/native/record_conversion.hpp"

namespace ridge::timeline {
namespace {

template <typename Make>
uint32_t Converted(std::vector<std::optional<uint32_t>>& known, uint32_t number, Make make) {
  if (number >= known.size()) known.resize(number + 1);
  if (!known[number]) known[number] = make();
  return *known[number];
}

auto LaunchIn(const Workload& workload) {
  return [&](DispatchIndex i) {
    return std::pair(workload.dispatches[i].rank, workload.dispatches[i].launch);
  };
}

}  // namespace

DispatchReader::DispatchReader(const Tables& tables, Workload& workload)
    : tables_(tables), workload_(workload), interner_(workload), launches_(tables) {}

Dispatch DispatchReader::DispatchOf(const Event& kernel) {
  const Track& queue = tables_.Tracks()[kernel.track];
  const int32_t rank = tables_.Processes()[queue.process].rank;
  const uint32_t stack = launches_.LaunchOf(kernel).ranges;
  const auto add_kernel = [&] { return interner_.Kernel(tables_.Names()[kernel.name]); };
  const auto add_shape = [&] {
    return interner_.Shape(native::FromRecord(tables_.Shapes()[kernel.detail]));
  };
  const auto add_process = [&] { return processes_per_rank_[rank]++; };
  return {
      .id = next_id_++,
      .start_ns = kernel.begin_ns,
      .end_ns = kernel.End(),
      .duration_ns = kernel.duration_ns > 0 ? static_cast<double>(kernel.duration_ns) : kUnknown,
      .launch = kernel.launch,
      .kernel = Converted(kernels_, kernel.name, add_kernel),
      .shape = Converted(shapes_, kernel.detail, add_shape),
      .ranges = Converted(stacks_, stack, [&] { return AddRanges(stack); }),
      .gpu_id = queue.gpu,
      .rank = rank,
      .process = static_cast<int16_t>(Converted(processes_, queue.process, add_process)),
      .duration_from_class = kernel.duration_ns > 0 && (kernel.flags & kEstimated),
      .disturbed = (kernel.flags & kDisturbed) != 0,
      .stream = std::in_range<int32_t>(queue.id) ? static_cast<int32_t>(queue.id) : -1};
}

uint32_t DispatchReader::AddRanges(uint32_t stack) {
  std::vector<std::string>& names = workload_.range_stacks.emplace_back();
  for (; stack != 0; stack = launches_.Stacks()[stack].parent)
    names.push_back(tables_.Names()[launches_.Stacks()[stack].name]);
  std::ranges::reverse(names);
  return workload_.range_stacks.size() - 1;
}

void ReadDispatches(const Timeline& timeline, Workload& workload,
                    const std::function<void(const Dispatch&, const Event&)>& sink) {
  DispatchReader reader(timeline.GetTables(), workload);
  timeline.ReadInOrder({}, [&](std::span<const Event> events) {
    for (const Event& event : events) {
      if (const std::optional<Dispatch> dispatch = reader.Add(event)) sink(*dispatch, event);
    }
  });
}

DispatchFinder::DispatchFinder(const Workload& workload) : workload_(workload) {
  if (!workload.timeline) return;
  by_launch_.resize(workload.dispatches.size());
  std::iota(by_launch_.begin(), by_launch_.end(), 0);
  if (!std::ranges::is_sorted(by_launch_, {}, LaunchIn(workload)))
    std::ranges::stable_sort(by_launch_, {}, LaunchIn(workload));
}

std::optional<DispatchIndex> DispatchFinder::Find(const Event& event, const Tables& tables) const {
  if (event.launch == 0) return std::nullopt;
  if (!workload_.timeline) return record::SequenceOf(event.launch);
  const std::pair key(tables.Processes()[tables.Tracks()[event.track].process].rank, event.launch);
  const auto found = std::ranges::lower_bound(by_launch_, key, {}, LaunchIn(workload_));
  if (found == by_launch_.end() || LaunchIn(workload_)(*found) != key) return std::nullopt;
  return *found;
}

}  // namespace ridge::timeline
