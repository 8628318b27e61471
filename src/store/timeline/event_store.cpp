#include "store/timeline/event_store.hpp"

#include <algorithm>
#include <utility>

#include "store/timeline/merge.hpp"

namespace ridge::timeline {
namespace {

constexpr size_t kRunEvents = size_t{1} << 19;
constexpr size_t kPieceEvents = 2048;

}  // namespace

void EventStore::Add(const Event& event) {
  Event& stored = run_.emplace_back(event);
  if (event.kind == EventKind::kKernel && event.launch == 0)
    stored.launch = record::LaunchId(kNoGuest, unnumbered_++);
  if (run_.size() == kRunEvents) StoreRun();
}

void EventStore::EndPart() {
  StoreRun();
  parts_.push_back(std::exchange(pieces_, {}));
}

void EventStore::ShiftPart(size_t part, int64_t shift_ns) {
  for (Piece& piece : parts_[part]) {
    piece.span = {piece.span.begin_ns + shift_ns, piece.span.end_ns + shift_ns};
    piece.shift_ns += shift_ns;
  }
}

void EventStore::Seal() {
  EndPart();
  run_.shrink_to_fit();
}

void EventStore::StoreRun() {
  const auto order = [](const Event& a, const Event& b) { return ComesBefore(a, b); };
  if (!std::ranges::is_sorted(run_, order)) std::ranges::stable_sort(run_, order);
  for (size_t first = 0; first < run_.size(); first += kPieceEvents) {
    const auto events = std::span(run_).subspan(first, std::min(kPieceEvents, run_.size() - first));
    const Window span{events[0].begin_ns, std::ranges::max(events, {}, &Event::End).End()};
    pieces_.push_back({span, file_.Append(std::as_bytes(events)), events.size()});
  }
  run_.clear();
}

std::vector<Event> EventStore::Load(const Piece& piece, const Window& window,
                                    std::vector<Event> events) const {
  events.resize(piece.count);
  file_.Read(piece.place, std::as_writable_bytes(std::span(events)));
  for (Event& event : events) event.begin_ns += piece.shift_ns;
  std::erase_if(events, [&](const Event& event) { return !window.Meets(event); });
  return events;
}

void EventStore::ReadInOrder(const Window& window, const EventSink& sink) const {
  for (const std::vector<Piece>& part : parts_) {
    std::vector<SortedPiece> sorted;
    for (const Piece& piece : part) {
      if (!window.Meets(piece.span.begin_ns, piece.span.end_ns)) continue;
      sorted.push_back({piece.span.begin_ns, [&](std::vector<Event>&& spare) {
                          return Load(piece, window, std::move(spare));
                        }});
    }
    MergeInOrder(std::move(sorted), sink);
  }
}

}  // namespace ridge::timeline
