#include "store/timeline/dispatch_timeline.hpp"

#include <algorithm>
#include <map>
#include <ranges>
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
  }

  void Read(const Window& window, const EventSink& sink) const override {
    Give(std::views::iota(size_t{0}, workload_->dispatches.size()), window, sink);
  }

  void ReadInOrder(const Window& window, const EventSink& sink) const override {
    const auto key = [](const Dispatch& dispatch) {
      return std::tuple(dispatch.rank, dispatch.start_ns, -dispatch.ShownEndNs());
    };
    if (std::ranges::is_sorted(workload_->dispatches, {}, key)) return Read(window, sink);
    Give(SortedOrder(workload_->dispatches, key), window, sink);
  }

 private:
  using Place = std::tuple<int32_t, int32_t, int32_t, int32_t>;

  static Place PlaceOf(const Dispatch& dispatch) {
    return {dispatch.rank, dispatch.process, dispatch.gpu_id, dispatch.stream};
  }

  void Give(const auto& indices, const Window& window, const EventSink& sink) const {
    constexpr size_t kBatch = 1024;
    std::vector<Event> batch;
    auto queue = queues_.begin();
    for (const size_t i : indices) {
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

  void AddQueues() {
    size_t untimed = 0;
    for (const Dispatch& dispatch : workload_->dispatches) {
      if (!HasTimes(dispatch)) {
        ++untimed;
        continue;
      }
      if (queues_.empty()) facts_.span = {dispatch.start_ns, dispatch.start_ns};
      facts_.span = {std::min(facts_.span.begin_ns, dispatch.start_ns),
                     std::max(facts_.span.end_ns, dispatch.ShownEndNs())};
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
