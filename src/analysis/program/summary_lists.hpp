#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "analysis/program/summary.hpp"

namespace ridge::timeline {

// Makes one of a summary's lists.
template <typename T, typename Key>
void KeepGreatest(std::vector<T>& items, Key key) {
  std::ranges::stable_sort(items, std::greater(), key);
  if (items.size() > Summary::kLongestList) items.resize(Summary::kLongestList);
}

inline void AddTo(Total& total, const Event& event) {
  ++total.count;
  total.total_ns += static_cast<double>(event.duration_ns);
  total.max_ns = std::max(total.max_ns, static_cast<double>(event.duration_ns));
  if (!(event.flags & kUnfinished)) return;
  ++total.unfinished;
  total.unfinished_ns += static_cast<double>(event.duration_ns);
}

}  // namespace ridge::timeline
