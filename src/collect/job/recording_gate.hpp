#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "record/session.hpp"
#include "store/timeline/timeline.hpp"

namespace ridge::collect {

// When one process is recorded: while the schedule, its own start and stop calls and its ranges
// all allow it. Events come late, so they are judged by their own times.
class RecordingGate {
 public:
  explicit RecordingGate(const record::Settings& settings);

  void SetOpenByProgram(bool open, int64_t time_ns);
  // `--attach-pid` speaks for the program meanwhile, until that calls stop.
  void SetVisited(bool visited, int64_t time_ns);
  // One of the ranges that were asked for opens (+1) or closes (-1).
  void CountRange(int change, int64_t time_ns);

  // Cuts the event down to the recorded time. False if it lies in none.
  [[nodiscard]] bool Cut(timeline::Event& event) const;

  // The breaks in recording that end by `time_ns`, each given once.
  std::vector<timeline::Window> TakePausesBefore(int64_t time_ns);

 private:
  void Update(int64_t time_ns);
  // The first stretch of recording that does not end before `time_ns`.
  [[nodiscard]] std::optional<timeline::Window> StretchFrom(int64_t time_ns) const;

  record::Schedule schedule_;
  bool needs_range_;
  bool open_by_program_;
  bool is_visited_ = false;
  int open_ranges_ = 0;
  std::deque<timeline::Window> allowed_;  // By the program and its ranges, in order.
  std::optional<int64_t> pauses_given_until_ns_;
};

}  // namespace ridge::collect
