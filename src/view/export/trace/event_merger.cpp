#include "view/export/trace/event_merger.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace ridge {

using timeline::Event;
using timeline::EventKind;

EventMerger::EventMerger(size_t track_count, int64_t grain_ns, Sink sink)
    : grain_ns_(grain_ns), sink_(std::move(sink)), streams_(grain_ns > 0 ? track_count * 2 : 0) {}

void EventMerger::Add(const Event& event) {
  if (grain_ns_ == 0) return sink_({event});
  Stream& stream = streams_[StreamOf(event)];
  const bool is_short = event.duration_ns < grain_ns_;
  const bool is_enclosed = event.begin_ns < stream.end_ns && event.End() <= stream.end_ns;
  if (stream.count > 0 && is_short && (event.begin_ns < stream.limit_ns || is_enclosed)) {
    return Join(stream, event);
  }
  Release(stream);
  std::vector<int64_t>& ends = stream.enclosing_ends;
  while (!ends.empty() && ends.back() <= event.begin_ns) ends.pop_back();
  if (is_short) return Hold(stream, event);
  if (ends.empty() || event.End() < ends.back()) ends.push_back(event.End());
  sink_({event});
}

void EventMerger::Finish() {
  for (Stream& stream : streams_) Release(stream);
}

void EventMerger::Hold(Stream& stream, const Event& event) const {
  stream.count = 1;
  stream.begin_ns = event.begin_ns;
  stream.end_ns = event.End();
  stream.busy_ns = event.duration_ns;
  stream.limit_ns = event.begin_ns - event.begin_ns % grain_ns_ + grain_ns_;
  if (!stream.enclosing_ends.empty()) {
    stream.limit_ns = std::min(stream.limit_ns, stream.enclosing_ends.back());
  }
  stream.chief = stream.lowest = stream.highest = event;
}

void EventMerger::Join(Stream& stream, const Event& event) {
  ++stream.count;
  stream.busy_ns += std::max<int64_t>(event.End() - std::max(event.begin_ns, stream.end_ns), 0);
  stream.end_ns = std::max(stream.end_ns, event.End());
  if (event.kind != EventKind::kCounter) {
    if (event.duration_ns > stream.chief.duration_ns) stream.chief = event;
    return;
  }
  if (event.value < stream.lowest.value) stream.lowest = event;
  if (event.value > stream.highest.value) stream.highest = event;
  stream.chief = event;
}

void EventMerger::Release(Stream& stream) {
  if (stream.count == 1) {
    sink_({stream.chief});
  } else if (stream.count > 1 && stream.chief.kind == EventKind::kCounter) {
    ReleaseReadings(stream);
  } else if (stream.count > 1) {
    MergedEvent merged{stream.chief, stream.count, stream.busy_ns};
    merged.event.begin_ns = stream.begin_ns;
    merged.event.duration_ns = stream.end_ns - stream.begin_ns;
    sink_(merged);
    merged_ += stream.count;
  }
  stream.count = 0;
}

void EventMerger::ReleaseReadings(const Stream& stream) {
  std::array kept{stream.lowest, stream.highest, stream.chief};
  if (kept[1].begin_ns < kept[0].begin_ns) std::swap(kept[0], kept[1]);
  merged_ += stream.count;
  for (size_t i = 0; i < kept.size(); ++i) {
    if (i > 0 && kept[i].value == kept[i - 1].value) continue;
    sink_({kept[i]});
    --merged_;
  }
}

void GrainCensus::Add(const Event& event) {
  const Previous previous =
      std::exchange(previous_[StreamOf(event)], {event.begin_ns, event.duration_ns});
  ++events_;
  ++merged_from_[std::bit_width(static_cast<uint64_t>((event.begin_ns ^ previous.begin_ns) |
                                                      event.duration_ns | previous.duration_ns))];
}

int64_t GrainCensus::GrainThatLeaves(double events) const {
  auto left = static_cast<double>(events_ - merged_from_[0]);
  if (left <= events) return 1;
  for (int power = 1; power < kPowers; ++power) {
    const double finer = std::exchange(left, left - static_cast<double>(merged_from_[power]));
    if (left > events) continue;
    const double share = std::log(finer / events) / std::log(finer / left);
    return std::llround(std::ceil(std::exp2(power - 1 + share)));
  }
  return std::numeric_limits<int64_t>::max();
}

}  // namespace ridge
