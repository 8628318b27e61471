#include "store/timeline/dispatches.hpp"

#include <algorithm>

#include "store/native/record_conversion.hpp"

namespace ridge::timeline {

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
  const auto add_ranges = [&] {
    workload_.range_stacks.push_back(tables_.NamesOfStack(stack, launches_.Stacks()));
    return workload_.range_stacks.size() - 1;
  };
  const auto add_process = [&] { return processes_per_rank_[rank]++; };
  return {
      .id = next_id_++,
      .start_ns = kernel.begin_ns,
      .end_ns = kernel.End(),
      .duration_ns = kernel.duration_ns > 0 ? static_cast<double>(kernel.duration_ns) : kUnknown,
      .launch = kernel.launch,
      .kernel = kernels_.Of(kernel.name, add_kernel),
      .shape = shapes_.Of(kernel.detail, add_shape),
      .ranges = stack == 0 ? 0 : stacks_.Of(stack, add_ranges),
      .gpu_id = queue.gpu,
      .rank = rank,
      .process = static_cast<int16_t>(processes_.Of(queue.process, add_process)),
      .duration_from_class = kernel.duration_ns > 0 && (kernel.flags & kEstimated),
      .disturbed = (kernel.flags & kDisturbed) != 0,
      .stream = StreamOf(queue)};
}

DispatchFinder::DispatchFinder(const Workload& workload)
    : dispatches_(workload.dispatches),
      has_events_(workload.timeline != nullptr),
      has_ids_(std::ranges::any_of(dispatches_, &Dispatch::launch)),
      order_(SortedOrder(dispatches_, [&](const Dispatch& dispatch) { return KeyOf(dispatch); })) {}

DispatchFinder::Key DispatchFinder::KeyOf(const Dispatch& dispatch) const {
  return has_ids_ ? Key(dispatch.rank, dispatch.launch) : Key(dispatch.gpu_id, dispatch.start_ns);
}

std::optional<DispatchIndex> DispatchFinder::Find(const Event& event, const Tables& tables) const {
  if (event.kind != EventKind::kKernel) return std::nullopt;
  if (record::GuestOf(event.launch) == kDispatchGuest && !has_events_)
    return record::SequenceOf(event.launch);
  const Track& queue = tables.Tracks()[event.track];
  const Key key = KeyOf({.start_ns = event.begin_ns,
                         .launch = event.launch,
                         .gpu_id = queue.gpu,
                         .rank = tables.Processes()[queue.process].rank});
  const auto key_of = [&](DispatchIndex i) { return KeyOf(dispatches_[i]); };
  const auto found = std::ranges::lower_bound(order_, key, {}, key_of);
  return found != order_.end() && key_of(*found) == key ? std::optional(*found) : std::nullopt;
}

}  // namespace ridge::timeline
