#include "store/timeline/timeline.hpp"

#include "store/timeline/event_store.hpp"

namespace ridge::timeline {

void Timeline::ReadInOrder(const Window& window, const EventSink& sink) const {
  EventStore store;
  Read(window, [&](std::span<const Event> events) {
    for (const Event& event : events) store.Add(event);
  });
  store.Seal();
  store.ReadInOrder(window, sink);
}

}  // namespace ridge::timeline
