#include "store/build/marker_ranges.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "store/build/limits.hpp"

namespace ridge {
namespace {

struct Moment {
  int64_t thread_id;
  int64_t ns;
  DispatchIndex dispatch;
};

uint32_t InternStack(const std::vector<const MarkerRanges::Range*>& open,
                     std::map<std::vector<std::string_view>, uint32_t>& known, Workload& workload) {
  if (open.empty()) return 0;
  std::vector<std::string_view> names;
  names.reserve(open.size());
  for (const MarkerRanges::Range* range : open) names.emplace_back(range->name);
  const auto [entry, is_new] =
      known.emplace(names, static_cast<uint32_t>(workload.range_stacks.size()));
  if (is_new) workload.range_stacks.emplace_back(names.begin(), names.end());
  return entry->second;
}

}  // namespace

void MarkerRanges::Add(const HostSpan& span, std::string_view name) {
  if (!span.start_ns || !span.end_ns || *span.end_ns <= *span.start_ns) return;
  AddHostCall(span);
  ranges_.push_back({std::string(name), span.thread_id, *span.start_ns, *span.end_ns});
}

void MarkerRanges::Assign(std::span<const LaunchOrigin> origins, Workload& workload) {
  if (ranges_.empty()) return;
  std::ranges::sort(calls_);
  std::vector<Moment> launches;
  for (DispatchIndex i = 0; i < origins.size(); ++i) {
    const auto [process, thread, correlation] = origins[i];
    const auto call =
        std::ranges::lower_bound(calls_, std::array<int64_t, 3>{thread, correlation, 0});
    if (call != calls_.end() && (*call)[0] == thread && (*call)[1] == correlation)
      launches.push_back({thread, (*call)[2], i});
  }
  if (launches.empty()) {
    for (DispatchIndex i = 0; i < origins.size(); ++i) {
      launches.push_back({origins[i].thread_id, workload.dispatches[i].start_ns, i});
    }
    workload.notes.push_back({"ranges_by_time",
                              "Kernels are placed in ROCTX ranges by when they ran, which can be "
                              "after their range closed. "
                              "Record with --hip-runtime-trace to place them by their launch."});
  }
  std::ranges::sort(launches, {}, [](const Moment& at) { return std::pair(at.thread_id, at.ns); });
  std::ranges::sort(ranges_, [](const Range& a, const Range& b) {
    return std::tie(a.thread_id, a.start_ns, b.end_ns) <
           std::tie(b.thread_id, b.start_ns, a.end_ns);
  });

  std::map<std::vector<std::string_view>, uint32_t> stacks;
  std::vector<const Range*> open;
  auto next = ranges_.begin();
  for (const Moment& launch : launches) {
    const auto is_closed = [&](const Range* range) {
      return range->thread_id != launch.thread_id || range->end_ns <= launch.ns;
    };
    std::erase_if(open, is_closed);
    for (; next != ranges_.end() &&
           std::tie(next->thread_id, next->start_ns) <= std::tie(launch.thread_id, launch.ns);
         ++next) {
      if (!is_closed(&*next) && open.size() < limits::kNesting) open.push_back(&*next);
    }
    workload.dispatches[launch.dispatch].ranges = InternStack(open, stacks, workload);
  }
}

}  // namespace ridge
