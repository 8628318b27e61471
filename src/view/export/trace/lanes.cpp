#include "view/export/trace/lanes.hpp"

namespace ridge {

Lanes::Place Lanes::Add(const timeline::Event& event) {
  while (!open_.empty() && open_.back().end_ns <= event.begin_ns) open_.pop_back();
  const bool is_gpu_work = IsGpuWork(event.kind);
  if (!open_.empty() &&
      (event.End() > open_.back().end_ns || (is_gpu_work && open_.back().is_gpu_work))) {
    return {.lane = TakeFurtherLane(event)};
  }
  // A range within a kernel's time is no place for the next kernel either.
  open_.push_back({event.End(), is_gpu_work || (!open_.empty() && open_.back().is_gpu_work)});
  return {.depth = static_cast<uint32_t>(open_.size() - 1)};
}

uint32_t Lanes::TakeFurtherLane(const timeline::Event& event) {
  for (; !busy_.empty() && busy_.top().first <= event.begin_ns; busy_.pop()) {
    free_.push(busy_.top().second);
  }
  if (free_.empty()) free_.push(static_cast<uint32_t>(busy_.size() + 1));
  const uint32_t lane = free_.top();
  free_.pop();
  busy_.emplace(event.End(), lane);
  return lane;
}

}  // namespace ridge
