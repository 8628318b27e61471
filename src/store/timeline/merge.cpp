#include "store/timeline/merge.hpp"

#include <algorithm>
#include <limits>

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

  void Add(std::vector<Event> events) {
    if (events.empty()) return;
    heap_.push_back({std::move(events)});
    std::ranges::push_heap(heap_, IsLater);
  }

  void GiveBefore(int64_t limit_ns) {
    while (!heap_.empty() && heap_.front().events[heap_.front().next].begin_ns < limit_ns) {
      std::ranges::pop_heap(heap_, IsLater);
      Cursor& first = heap_.back();
      do {
        Give(first.events[first.next++]);
      } while (first.next < first.events.size() && first.events[first.next].begin_ns < limit_ns &&
               !IsLater(first, heap_.front()));
      if (first.next == first.events.size()) {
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
  void Give(const Event& event) {
    constexpr size_t kBatch = 1024;
    batch_.push_back(event);
    if (batch_.size() == kBatch) Flush();
  }

  const EventSink& sink_;
  std::vector<Cursor> heap_;
  std::vector<Event> batch_;
};

}  // namespace

void MergeInOrder(std::vector<SortedPiece> pieces, const EventSink& sink) {
  std::ranges::stable_sort(pieces, {}, &SortedPiece::begin_ns);
  Merger merger(sink);
  for (const SortedPiece& piece : pieces) {
    merger.GiveBefore(piece.begin_ns);
    merger.Add(piece.load());
  }
  merger.GiveBefore(std::numeric_limits<int64_t>::max());
  merger.Flush();
}

}  // namespace ridge::timeline
