#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <string>

#include <protozero/varint.hpp>

// What the rows of the index hold. An entry is one event, or several that were merged.
namespace ridge::index {

inline void PutNumber(std::string& bytes, uint64_t number) {
  protozero::write_varint(std::back_inserter(bytes), number);
}

// Reads what PutNumber wrote.
struct NumberReader {
  const char* next;
  const char* end;

  int64_t Take() { return static_cast<int64_t>(protozero::decode_varint(&next, end)); }
};

struct Slice {
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  int64_t busy_ns = 0;
  int64_t longest_ns = 0;
  int64_t count = 1;
  uint64_t label = 0;  // Of the longest: its name and kind.
  uint64_t flow = 0;   // Of a single event.

  [[nodiscard]] int64_t Longest() const { return longest_ns; }

  void Absorb(const Slice& next) {
    end_ns = next.end_ns;
    busy_ns += next.busy_ns;
    count += next.count;
    flow = 0;
    if (next.longest_ns <= longest_ns) return;
    longest_ns = next.longest_ns;
    label = next.label;
  }

  void Put(const Slice& previous, std::string& bytes) const {
    PutNumber(bytes, begin_ns - previous.end_ns);
    PutNumber(bytes, end_ns - begin_ns);
    PutNumber(bytes, label);
    PutNumber(bytes, count);
    if (count == 1) {
      return PutNumber(bytes, protozero::encode_zigzag64(int64_t(flow - previous.flow)));
    }
    PutNumber(bytes, busy_ns);
    PutNumber(bytes, longest_ns);
  }

  // Becomes the entry that follows it.
  void Advance(NumberReader& numbers) {
    begin_ns = end_ns + numbers.Take();
    busy_ns = longest_ns = numbers.Take();
    end_ns = begin_ns + busy_ns;
    label = numbers.Take();
    count = numbers.Take();
    if (count == 1) {
      flow += protozero::decode_zigzag64(numbers.Take());
      return;
    }
    flow = 0;
    busy_ns = numbers.Take();
    longest_ns = numbers.Take();
  }
};

// Values of a counter. `last` holds until the next entry, and is NaN where nothing was sampled.
struct Reading {
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  int64_t count = 1;
  double lowest = 0;
  double highest = 0;
  double last = 0;

  static int64_t Longest() { return 0; }

  void Absorb(const Reading& next) {
    end_ns = next.end_ns;
    count += next.count;
    lowest = std::fmin(lowest, next.lowest);
    highest = std::fmax(highest, next.highest);
    last = next.last;
  }

  void Put(const Reading& previous, std::string& bytes) const {
    PutNumber(bytes, begin_ns - previous.end_ns);
    PutNumber(bytes, count);
    PutNumber(bytes, Pack(last));
    if (count == 1) return;
    PutNumber(bytes, end_ns - begin_ns);
    PutNumber(bytes, Pack(lowest));
    PutNumber(bytes, Pack(highest));
  }

  void Advance(NumberReader& numbers) {
    begin_ns = end_ns += numbers.Take();
    count = numbers.Take();
    lowest = highest = last = Unpack(numbers.Take());
    if (count == 1) return;
    end_ns += numbers.Take();
    lowest = Unpack(numbers.Take());
    highest = Unpack(numbers.Take());
  }

 private:
  // The low bytes of a round number are 0.
  static uint64_t Pack(double value) { return __builtin_bswap64(std::bit_cast<uint64_t>(value)); }
  static double Unpack(uint64_t packed) { return std::bit_cast<double>(__builtin_bswap64(packed)); }
};

}  // namespace ridge::index
