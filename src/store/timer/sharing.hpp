#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "record/timer.hpp"
#include "store/timer/clock_fit.hpp"
#include "store/timer/work.hpp"

// Shares samples among the work that they overlap. See docs/timer.md.
namespace ridge::timer {

struct FittedBurst {
  record::Burst burst;
  ClockFit fit;
  bool lacks_own_work = false;  // Filters left launches out, which explains any unknown work.
};

// What one launch got.
struct Share {
  Work work;
  double spread = 0;  // How far it may be off, as a fraction.
  bool is_shared = false;
  // Of each counter, in a nanosecond of its work. That of a percentage is the percentage itself.
  std::vector<double> rates;
};

struct Shares {
  std::vector<Share> launches;
  size_t interrupted = 0;  // Launches that got none, as the GPU turned to another context.
};

// By kind.
using KnownRates = std::unordered_map<uint32_t, std::vector<double>>;

// The bursts have the same counters and come in time order. A sample goes to each piece of work in
// proportion to its time there and the rate of its kind, and the rates that are not `known` are
// those that fit all samples best.
Shares ShareOut(std::span<const FittedBurst> bursts, const WorkList& work, const KnownRates& known);

}  // namespace ridge::timer
