#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "core/tracer.hpp"

namespace ridge::collector::cuda {

// Marks the stretches in which a profile held the program up as disturbed. They end with the hold,
// not with the block of counted launches, so that a long pause of the program's own inside a block
// still shows. Any thread may use it.
class Holdups {
 public:
  explicit Holdups(Tracer& tracer) : tracer_(tracer) {}

  // The hold under way waited this long for the GPU. Left alone, the program would have been that
  // far ahead of it, so the idle time that follows is false for as long.
  void NoteDrained(int64_t time_ns) { drained_ns_ += time_ns; }
  // A thread was held from `begin_ns` until now, to run its work alone.
  void AddSerialised(int64_t begin_ns);
  // Likewise for anything else, which counts only if it took far longer than watching a launch.
  void AddIfLong(int64_t begin_ns);
  // Hands on the marks up to now.
  void Flush();

 private:
  void Add(int64_t begin_ns, int64_t now_ns, int64_t least_after_ns);
  void Mark(int64_t until_ns);

  Tracer& tracer_;
  std::atomic<int64_t> drained_ns_ = 0;

  std::mutex mutex_;
  int64_t begin_ns_ = 0;  // Of the stretch that is not yet handed on.
  int64_t end_ns_ = 0;
  int64_t released_ns_ = 0;  // When the last hold ended,
  int64_t lead_ns_ = 0;      // and how far ahead the program would have been then.
};

}  // namespace ridge::collector::cuda
