#pragma once

#include <bitset>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "select/likeness.hpp"

// Sorts a *family*, the launches of one kernel with one shape in one GPU context, into classes that
// do the same work. Collectors ask it what is still to be counted, and the analysis whose counters
// may be combined. docs/counting.md has what each rule is worth.
namespace ridge {

inline constexpr double kNotRead = std::numeric_limits<double>::quiet_NaN();

using PassSet = std::bitset<256>;

// Beyond this many sets of arguments in a family, a new one does not by itself suggest new work.
inline constexpr size_t kMostDeliberateVariants = 16;

// What hints at the work that a launch did.
struct LaunchEvidence {
  uint64_t position = 0;  // In its family.
  uint64_t arguments = 0;
  uint64_t buffers = 0;
  double instructions = kNotRead;
  double duration_ns = kNotRead;
  PassSet passes;  // That counted it.
};

// The lowest and highest of some numbers; both are NaN while it has none.
struct Interval {
  double low = kNotRead;
  double high = kNotRead;

  void Add(double value) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  // Whether `value` lies inside, or within `tolerance` of an end.
  [[nodiscard]] bool Admits(double value, Tolerance tolerance) const {
    return (value >= low && value <= high) || tolerance.Allows(value, low) ||
           tolerance.Allows(value, high);
  }
};

// Its *anchors* define it: counted launches with whichever of time and instructions the family has.
struct LaunchClass {
  std::vector<const LaunchEvidence*> anchors;
  Interval instructions;
  Interval durations;
  double typical_ns = kNotRead;
  PassSet passes;
  size_t variants = 1;            // Sets of arguments that gave its instructions and time.
  std::vector<uint64_t> buffers;  // Of the anchors; sorted.

  // A kernel that waits for its other blocks never repeats its instruction count exactly.
  [[nodiscard]] bool Polls() const { return instructions.low < instructions.high; }
};

// The classes that the anchors among these launches of a family form.
std::vector<LaunchClass> ClassesOfAnchors(std::span<const LaunchEvidence> launches);

// Classes are numbered from 0, without gaps.
using ClassNumbers = std::vector<uint32_t>;

class LaunchClassifier {
 public:
  // Learns from the family's counted launches, and any uncounted ones that soon followed them, in
  // launch order. They must outlive it.
  explicit LaunchClassifier(std::span<const LaunchEvidence> known);

  // Takes the family's launches in order, the known ones too. One that resembles no anchor gets a
  // class of launches like itself.
  uint32_t Classify(const LaunchEvidence& launch);
  [[nodiscard]] size_t ClassCount() const { return classes_.size(); }
  [[nodiscard]] const LaunchClass& operator[](uint32_t number) const { return classes_[number]; }

  // The classes with anchors that an uncounted launch with these arguments may belong to.
  [[nodiscard]] const ClassNumbers& Candidates(uint64_t arguments) const;
  // The one among them that it resembles most.
  [[nodiscard]] std::optional<uint32_t> Match(const LaunchEvidence& launch) const;
  // Whether arguments change without changing the work: seeds, step counts, unset padding.
  [[nodiscard]] bool AreArgumentsNoise() const { return !for_any_arguments_.empty(); }

 private:
  void FindLoop();
  void AllowForDisturbance();
  uint32_t Place(const LaunchEvidence& launch);

  std::span<const LaunchEvidence> known_;
  size_t next_known_ = 0;
  std::vector<LaunchClass> classes_;
  ClassNumbers known_classes_;
  std::unordered_map<uint64_t, ClassNumbers> by_arguments_;
  ClassNumbers for_any_arguments_;
  ClassNumbers loop_;  // The classes of one turn, if the anchors repeat.
  std::unordered_map<uint64_t, ClassNumbers> without_anchors_;  // By arguments.
};

}  // namespace ridge
