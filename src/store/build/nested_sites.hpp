#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "store/timeline/tables.hpp"

namespace ridge {

// Another tool may record frames and operators as ranges. This finds the call site of each launch
// from those that are open around its call.
class NestedSites {
 public:
  // In place of 1 plus the sequence number, for a node that has none.
  static constexpr double kNoSequence = 0x1p62;

  // A range's `site` is 1 plus its place in `frames`. Its `value` is 1 plus its sequence number if
  // it is a forward operator, and the negative of that if it is a node of the backward pass.
  NestedSites(timeline::Tables& tables, std::span<const timeline::StackFrame> frames)
      : tables_(tables), frames_(frames.begin(), frames.end()), open_(tables.Tracks().size()) {}

  // First all events in order, and then any of them.
  void Learn(const timeline::Event& event);
  void Apply(timeline::Event& event) const;

 private:
  struct Open {
    int64_t end_ns = 0;
    timeline::StackFrame frame;
    uint32_t site = 0;  // 0 until it is needed.
    uint32_t cause = 0;
    bool is_backward = false;
  };
  struct Process {
    std::unordered_map<uint64_t, uint32_t> calls;  // By flow.
    // By sequence number. The backward thread has numbers of its own for what it works out again.
    std::array<std::unordered_map<int64_t, uint32_t>, 2> origins;
    uint32_t last_cause = 0;
  };

  void AddRange(const timeline::Event& range, std::vector<Open>& open, Process& process);
  uint32_t SiteOf(std::span<Open> open);

  timeline::Tables& tables_;
  std::vector<timeline::StackFrame> frames_;
  std::vector<std::vector<Open>> open_;  // By track.
  std::vector<Process> processes_{tables_.Processes().size()};
};

}  // namespace ridge
