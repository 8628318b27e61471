#pragma once

#include <memory>
#include <string_view>

#include "store/build/trace_builder.hpp"

namespace ridge::test {

// A synthetic timeline. Times are given from a clock's reading that a double could not hold.
class MadeTimeline {
 public:
  static constexpr int64_t kOriginNs = 1'800'000'000'000'000'001;

  uint32_t Track(const timeline::Track& track, const timeline::Process& process = {41, 0, "app"}) {
    tracks_.emplace_back(process, track);
    return builder.ReserveTrack();
  }
  uint32_t Thread() { return Track({timeline::TrackKind::kThread, 0, 0, 41, "main"}); }
  uint32_t Queue(int32_t gpu = 0) { return Track({timeline::TrackKind::kQueue, 0, gpu, 7}); }
  uint32_t Memory() {
    return Track({timeline::TrackKind::kGpuCounter, 0, 0, 0, "memory", "bytes"});
  }

  void Add(uint32_t track, timeline::EventKind kind, std::string_view name, int64_t begin_ns,
           int64_t end_ns, timeline::Event event = {}) {
    event.begin_ns = kOriginNs + begin_ns;
    event.duration_ns = end_ns - begin_ns;
    event.track = track;
    event.name = builder.Name(name);
    event.kind = kind;
    builder.Add(event);
  }
  void Reading(uint32_t track, int64_t time_ns, double value) {
    Add(track, timeline::EventKind::kCounter, "", time_ns, time_ns, {.value = value});
  }

  std::shared_ptr<const timeline::Timeline> Finish() {
    for (uint32_t i = 0; i < tracks_.size(); ++i) {
      builder.DefineTrack(i, tracks_[i].first, tracks_[i].second);
    }
    return std::move(builder).Finish();
  }

  TraceBuilder builder;

 private:
  std::vector<std::pair<timeline::Process, timeline::Track>> tracks_;
};

}  // namespace ridge::test
