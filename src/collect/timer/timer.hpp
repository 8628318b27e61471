#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "base/subprocess.hpp"
#include "collect/job/trace_recorder.hpp"
#include "collect/timer/timer_schedule.hpp"
#include "record/session.hpp"

namespace ridge::collect {

// The launcher's side of the timer, which is a process of its own, so that nothing that CUPTI does
// there can harm the recording. This tells it how to sample, and puts its samples on the timeline.
class Timer {
 public:
  // `sample` is what that process does.
  Timer(const std::function<void()>& sample, const record::Settings& settings,
        record::TimerStatus& status, TraceRecorder& recorder);

  // Before and after the guests' events of a tick are added.
  void Follow();
  void Tick(int64_t now_ns);
  // Waits for the last samples, but not for long.
  void End();

 private:
  void AddKernel(const timeline::Event& kernel);
  void ReadBursts();
  void AddTracks(const record::Burst& burst);

  record::TimerStatus& status_;
  TraceRecorder& recorder_;
  const std::filesystem::path file_;
  const size_t passes_;
  const int64_t start_ns_ = record::SteadyNanoseconds();
  const int64_t steady_to_1970_ns_ = record::SteadyTo1970();
  BackgroundCopy process_;
  std::vector<TimerSchedule> schedules_;  // For each slot that is taken.
  uint32_t bursts_read_ = 0;
  uint64_t last_offset_ = 0;
};

}  // namespace ridge::collect
