#include "store/timer/work.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace ridge::timer {

WorkList::WorkList(std::vector<Work> work) : work_(std::move(work)) {
  const auto sort = [&] {
    if (!std::ranges::is_sorted(work_, {}, &Work::begin_ns))
      std::ranges::stable_sort(work_, {}, &Work::begin_ns);
  };
  sort();
  std::unordered_map<uint64_t, int64_t> busy_until_ns;
  for (Work& one : work_) {
    if (one.launch == Work::kNoLaunch) continue;
    int64_t& until_ns = busy_until_ns[one.queue];
    if (until_ns < one.end_ns) one.begin_ns = std::max(one.begin_ns, until_ns);
    until_ns = std::max(until_ns, one.end_ns);
  }
  sort();
  latest_ends_ns_.reserve(work_.size());
  for (const Work& one : work_)
    latest_ends_ns_.push_back(
        std::max(one.end_ns, latest_ends_ns_.empty() ? 0 : latest_ends_ns_.back()));
}

std::span<const Work> WorkList::Around(int64_t begin_ns, int64_t end_ns) const {
  const auto first = work_.begin() + (std::ranges::upper_bound(latest_ends_ns_, begin_ns) -
                                      latest_ends_ns_.begin());
  return {first, std::ranges::lower_bound(first, work_.end(), end_ns, {}, &Work::begin_ns)};
}

}  // namespace ridge::timer
