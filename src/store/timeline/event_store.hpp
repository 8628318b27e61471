#pragma once

#include <cstdint>
#include <vector>

#include "base/scratch_file.hpp"
#include "store/timeline/timeline.hpp"

namespace ridge::timeline {

// Takes any number of events in any order and gives them back, with about 64 MiB of memory. Once it
// is sealed, any number of threads may read it.
class EventStore {
 public:
  // A kernel without a launch id gets one.
  void Add(const Event& event);
  // The events of each part are read after those of the part before.
  void EndPart();
  void ShiftPart(size_t part, int64_t shift_ns);
  void Seal();

  void ReadInOrder(const Window& window, const EventSink& sink) const;

 private:
  // Consecutive events of a sorted run.
  struct Piece {
    Window span;
    uint64_t place = 0;
    size_t count = 0;
    int64_t shift_ns = 0;
  };

  void StoreRun();
  [[nodiscard]] std::vector<Event> Load(const Piece& piece, const Window& window,
                                        std::vector<Event> events) const;

  std::vector<Event> run_;
  std::vector<Piece> pieces_;  // Of the part that has not ended.
  std::vector<std::vector<Piece>> parts_;
  ScratchFile file_;
  uint64_t unnumbered_ = 0;
};

}  // namespace ridge::timeline
