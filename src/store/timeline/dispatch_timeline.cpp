#include "store/timeline/dispatch_timeline.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/format.hpp"
#include "base/reorder.hpp"
#include "base/text.hpp"

namespace ridge::timeline {
namespace {

bool HasTimes(const Dispatch& dispatch) {
  return dispatch.start_ns >= 0 && dispatch.end_ns > 0 && dispatch.ShownEndNs() > dispatch.start_ns;
}

class DispatchTimeline : public Timeline {
 public:
  explicit DispatchTimeline(std::shared_ptr<const Workload> workload)
      : workload_(std::move(workload)) {
    for (const Kernel& kernel : workload_->kernels) names_.push_back(tables_.AddName(kernel.name));
    for (const std::vector<std::string>& ranges : workload_->range_stacks) {
      uint32_t stack = 0;
      for (const std::string& name : ranges)
        stack = tables_.AddStack({stack, tables_.AddName(name)});
      stacks_.push_back(stack);
    }
    for (const Device& device : workload_->devices) {
      tables_.AddDevice({.id = device.id,
                         .vendor = std::string(device.Vendor()),
                         .arch = device.arch,
                         .model = device.model,
                         .maker = PciIdOf(device.maker)});
    }
    AddQueues();
    const auto key = [](const Dispatch& dispatch) {
      return std::tuple(dispatch.rank, dispatch.start_ns, -dispatch.ShownEndNs());
    };
    if (!std::ranges::is_sorted(workload_->dispatches, {}, key))
      order_ = SortedOrder(workload_->dispatches, key);
  }

  void ReadInOrder(const Window& window, const EventSink& sink) const override {
    constexpr size_t kBatch = 1024;
    std::vector<Event> batch;
    auto queue = queues_.begin();
    for (size_t place = 0; place < workload_->dispatches.size(); ++place) {
      const size_t i = order_.empty() ? place : order_[place];
      const Dispatch& dispatch = workload_->dispatches[i];
      const int64_t end_ns = dispatch.ShownEndNs();
      if (!HasTimes(dispatch) || !window.Meets(dispatch.start_ns, end_ns)) continue;
      if (queue->first != PlaceOf(dispatch)) queue = queues_.find(PlaceOf(dispatch));
      const int flags =
          (dispatch.duration_from_class ? kEstimated : 0) | (dispatch.disturbed ? kDisturbed : 0);
      batch.push_back({.begin_ns = dispatch.start_ns,
                       .duration_ns = end_ns - dispatch.start_ns,
                       .track = queue->second,
                       .name = names_[dispatch.kernel],
                       .stack = stacks_[dispatch.ranges],
                       .kind = EventKind::kKernel,
                       .flags = static_cast<uint8_t>(flags),
                       .launch = record::LaunchId(kDispatchGuest, i)});
      if (batch.size() < kBatch) continue;
      sink(batch);
      batch.clear();
    }
    if (!batch.empty()) sink(batch);
  }

 private:
  using Place = std::tuple<int32_t, int32_t, int32_t, int32_t>;

  static Place PlaceOf(const Dispatch& dispatch) {
    return {dispatch.rank, dispatch.process, dispatch.gpu_id, dispatch.stream};
  }

  void AddQueues() {
    size_t untimed = 0;
    for (const Dispatch& dispatch : workload_->dispatches) {
      if (!HasTimes(dispatch)) {
        ++untimed;
        continue;
      }
      if (queues_.empty()) facts_.span = kNoTime;
      facts_.span.Widen(dispatch.start_ns, dispatch.ShownEndNs());
      const auto [queue, is_new] = queues_.try_emplace(PlaceOf(dispatch));
      if (!is_new) continue;
      queue->second =
          tables_.AddTrack({.kind = TrackKind::kQueue,
                            .process = tables_.AddProcess({dispatch.process, dispatch.rank}),
                            .gpu = dispatch.gpu_id,
                            .id = static_cast<uint64_t>(std::max(dispatch.stream, 0)),
                            .name = dispatch.stream < 0 ? "kernels" : ""});
    }
    if (untimed == 0) return;
    tables_.AddNote(
        {"untimed_dispatches", Format("The timeline leaves out {} with no timestamps or no length.",
                                      Count(untimed, "dispatch"))});
  }

  std::shared_ptr<const Workload> workload_;
  std::vector<DispatchIndex> order_;  // Empty if they are in order.
  std::vector<uint32_t> names_;
  std::vector<uint32_t> stacks_;
  std::map<Place, uint32_t> queues_;
};

}  // namespace

std::shared_ptr<const Timeline> TimelineOf(const std::shared_ptr<const Workload>& workload) {
  if (workload->timeline) return workload->timeline;
  return std::make_shared<DispatchTimeline>(workload);
}

}  // namespace ridge::timeline
