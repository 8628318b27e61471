#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "collect/job/trace_recorder.hpp"

namespace ridge::collect {

// Follows the resident memory of the program and of the processes that it starts.
class HostMemory {
 public:
  explicit HostMemory(TraceRecorder& recorder) : recorder_(recorder) {}

  void Follow(int32_t pid) { followed_.try_emplace(pid); }
  void Tick(int64_t now_ns);

 private:
  struct Level {
    uint64_t pages = 0;
    int64_t shown_ns = 0;
  };

  void FindChildren();
  // False if the process has ended.
  bool Sample(int32_t pid, Level& level, int64_t now_ns);

  TraceRecorder& recorder_;
  std::map<int32_t, Level> followed_;
  std::set<int32_t> seen_;  // The machine's processes at the last search.
  int64_t sampled_ns_ = 0;
  int64_t next_search_ns_ = 0;
  int64_t search_interval_ns_ = 10'000'000;
};

}  // namespace ridge::collect
