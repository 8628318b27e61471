#pragma once

#include <cstdint>
#include <optional>
#include <span>

// Finds a program's loop in the order of its GPU work. docs/tracing.md has the rules.
namespace ridge::timeline {

struct WorkToken {
  uint32_t name = 0;
  uint32_t shape = 0;
  float duration_ns = 0;
  bool follows_in_graph = false;  // No turn can begin in the middle of one launch of a graph.
};

inline bool IsAbout(size_t length, size_t usual) {
  return 4 * length >= 3 * usual && 3 * length <= 4 * usual;
}

struct Loop {
  // Of the work that comes once in each turn.
  uint32_t name = 0;
  std::optional<uint32_t> shape;
  size_t lead = 0;     // The work that comes before it there.
  size_t length = 0;   // The work in a usual turn.
  size_t variety = 0;  // Its names.

  [[nodiscard]] bool IsMarkedBy(const WorkToken& work) const {
    return work.name == name && shape.value_or(work.shape) == work.shape && !work.follows_in_graph;
  }
};

// The loop that holds the most work, and of nested ones, the one whose turns are the steps.
std::optional<Loop> FindLoop(std::span<const WorkToken> work);

}  // namespace ridge::timeline
