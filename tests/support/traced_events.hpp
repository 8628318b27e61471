#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/import.hpp"

namespace ridge::test {

// All events of a recorded trace, in order of time.
class TracedEvents {
 public:
  using Event = timeline::Event;

  explicit TracedEvents(const std::filesystem::path& workload)
      : TracedEvents(OpenTimeline(workload)) {}
  explicit TracedEvents(std::shared_ptr<const timeline::Timeline> opened)
      : timeline_(std::move(opened)) {
    timeline_->ReadInOrder({}, [&](std::span<const Event> batch) {
      events_.insert(events_.end(), batch.begin(), batch.end());
    });
    std::ranges::stable_sort(events_, timeline::ComesBefore);
  }

  [[nodiscard]] const timeline::Tables& Tables() const { return timeline_->GetTables(); }
  [[nodiscard]] uint64_t Dropped() const { return timeline_->GetFacts().dropped; }

  template <typename Test>
  [[nodiscard]] std::vector<Event> Where(Test test) const {
    std::vector<Event> found;
    std::ranges::copy_if(events_, std::back_inserter(found), test);
    return found;
  }
  [[nodiscard]] std::vector<Event> Of(timeline::EventKind kind) const {
    return Where([kind](const Event& event) { return event.kind == kind; });
  }
  [[nodiscard]] std::vector<Event> Work() const {
    return Where([](const Event& event) { return timeline::IsGpuWork(event.kind); });
  }
  [[nodiscard]] std::vector<Event> Calls() const {
    return Where([](const Event& event) { return timeline::IsApiCall(event.kind); });
  }

  [[nodiscard]] std::vector<std::string> Names(const std::vector<Event>& events) const {
    std::vector<std::string> names;
    names.reserve(events.size());
    for (const Event& event : events) names.push_back(Tables().Names()[event.name]);
    return names;
  }

  // For each kernel, copy and fill: "GPU 0 queue 7: scale, 30000 ns, by hipLaunchKernel, in step".
  [[nodiscard]] std::vector<std::string> WorkInWords() const {
    std::vector<std::string> lines;
    for (const Event& work : Work()) {
      std::vector<std::string> parts = {Tables().Names()[work.name],
                                        Format("{} ns", work.duration_ns)};
      if (work.kind != timeline::EventKind::kKernel)
        parts.push_back(Format("{} bytes", work.value));
      if (work.flags & timeline::kPageable) parts.emplace_back("pageable");
      if (work.flags & timeline::kGraphNode) parts.emplace_back("node");
      for (const Event& call : Calls()) {
        if (call.flow != work.flow || call.begin_ns > work.begin_ns) continue;
        parts.push_back("by " + Tables().Names()[call.name]);
      }
      if (work.stack != 0) parts.push_back("in " + Join(Tables().NamesOfStack(work.stack), "/"));
      lines.push_back(Format("{}: {}", Tables().TrackLabel(work.track), Join(parts, ", ")));
    }
    return lines;
  }

  // The values that a counter took, without repeats.
  [[nodiscard]] std::vector<double> Levels(const std::string& track_label) const {
    std::vector<double> levels;
    for (const Event& event : Of(timeline::EventKind::kCounter)) {
      if (Tables().TrackLabel(event.track) != track_label) continue;
      if (levels.empty() || levels.back() != event.value) levels.push_back(event.value);
    }
    return levels;
  }

 private:
  std::shared_ptr<const timeline::Timeline> timeline_;
  std::vector<Event> events_;
};

// Of a trace or a profile.
inline TracedEvents EventsOf(const std::filesystem::path& workload) {
  const std::shared_ptr<const timeline::Timeline> trace = OpenTimeline(workload);
  return TracedEvents(trace ? trace : ImportWorkload(workload).timeline);
}

}  // namespace ridge::test
