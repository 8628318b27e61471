#include "store/timeline/merge.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/read_ahead.hpp"

namespace ridge::timeline {
namespace {

struct Cursor {
  std::vector<Event> events;
  size_t next = 0;
};

bool IsLater(const Cursor& a, const Cursor& b) {
  return ComesBefore(b.events[b.next], a.events[a.next]);
}

class Merger {
 public:
  explicit Merger(const EventSink& sink) : sink_(sink) {}

  // Leaves in `events` the memory of a piece that is used up.
  void Add(std::vector<Event>& events) {
    if (events.empty()) return;
    heap_.push_back({std::exchange(events, std::move(spare_))});
    std::ranges::push_heap(heap_, IsLater);
  }

  void GiveBefore(int64_t limit_ns) {
    while (!heap_.empty() && heap_.front().events[heap_.front().next].begin_ns < limit_ns) {
      std::ranges::pop_heap(heap_, IsLater);
      Cursor& first = heap_.back();
      const size_t begin = first.next++;
      while (first.next < first.events.size() && first.events[first.next].begin_ns < limit_ns &&
             !IsLater(first, heap_.front())) {
        ++first.next;
      }
      Give(std::span(first.events).subspan(begin, first.next - begin));
      if (first.next == first.events.size()) {
        spare_ = std::move(first.events);
        heap_.pop_back();
      } else {
        std::ranges::push_heap(heap_, IsLater);
      }
    }
  }

  void Flush() {
    if (!batch_.empty()) sink_(batch_);
    batch_.clear();
  }

 private:
  void Give(std::span<const Event> events) {
    constexpr size_t kBatch = 1024;
    if (batch_.size() + events.size() >= kBatch) Flush();
    if (events.size() >= kBatch) return sink_(events);
    batch_.insert(batch_.end(), events.begin(), events.end());
  }

  const EventSink& sink_;
  std::vector<Cursor> heap_;
  std::vector<Event> batch_;
  std::vector<Event> spare_;
};

}  // namespace

void MergeInOrder(std::vector<SortedPiece> pieces, const EventSink& sink) {
  std::ranges::stable_sort(pieces, {}, &SortedPiece::begin_ns);
  Merger merger(sink);
  ReadAhead<std::vector<Event>>(
      pieces.size(), [&](size_t i, auto& events) { events = pieces[i].load(std::move(events)); },
      [&](size_t i, auto& events) {
        merger.GiveBefore(pieces[i].begin_ns);
        merger.Add(events);
      });
  merger.GiveBefore(std::numeric_limits<int64_t>::max());
  merger.Flush();
}

}  // namespace ridge::timeline
