#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.hpp"

// A GPU's counters, read on a timer from outside the program. See docs/timer.md.
namespace ridge::record {

// In a run's folder. Each of its chunks is a Burst.
inline constexpr std::string_view kSamplesFile = "samples.rec";

struct TimerCounter {
  std::string name;  // As formulas have it.
  // What the chip may call it on the timer, up to the first dot; the best first.
  std::vector<std::string> spellings;
};
void Fields(Is<TimerCounter> auto& counter, auto field) {
  field(1, counter.name);
  field(2, counter.spellings);
}

// Counters to be read together, as far as a chip has them and room for them; the best first.
struct TimerPass {
  std::vector<TimerCounter> counters;
  bool counts_cycles = false;  // Of the system clock, as the chip's timer knows no nanoseconds.
};
void Fields(Is<TimerPass> auto& pass, auto field) {
  field(1, pass.counters);
  field(2, pass.counts_cycles);
}

// Percentages are stored as whole numbers of these.
inline constexpr double kPercentStep = 0.01;

// Samples of one GPU that follow each other without a gap, or only notes.
struct Burst {
  uint64_t gpu = 0;  // Its Device::address.
  uint32_t pass = 0;
  uint64_t interval_ns = 0;  // As it was asked for.
  int64_t begin_ns = 0;      // Since 1970.
  std::vector<std::string> counters;
  std::vector<uint64_t> lengths_ns;
  std::vector<uint64_t> values;  // All samples of the first counter, then those of the next.
  std::vector<Note> notes;

  [[nodiscard]] int64_t EndNs() const {
    return begin_ns + static_cast<int64_t>(std::reduce(lengths_ns.begin(), lengths_ns.end()));
  }
  [[nodiscard]] std::span<const uint64_t> ValuesOf(size_t counter) const {
    return std::span(values).subspan(counter * lengths_ns.size(), lengths_ns.size());
  }
};
void Fields(Is<Burst> auto& burst, auto field) {
  field(1, burst.gpu);
  field(2, burst.pass);
  field(3, burst.interval_ns);
  field(4, burst.begin_ns);
  field(5, burst.counters);
  field(6, burst.lengths_ns);
  field(7, burst.values);
  field(8, burst.notes);
}

}  // namespace ridge::record
