#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

enum class Flaw {
  kMalformedRow,
  kCutOffRow,
  kCutOffCell,
  kCutOffFile,
  kDuplicateRow,
  kDanglingRecord,
  kEmptyCell,
  kUnreadableCell,
  kRoundedValue,
  kRoundedTimes,
  kReversedTimes,
};

// Counts what is wrong with one file, and remembers where each kind of flaw came first.
class Damage {
 public:
  // `line` is 0 in a file that has no lines.
  void Add(Flaw flaw, size_t line = 0, std::string_view example = {});
  void Add(const Damage& other);

  [[nodiscard]] size_t Number(Flaw flaw) const { return tallies_[static_cast<size_t>(flaw)].count; }
  [[nodiscard]] bool Has(Flaw flaw) const { return Number(flaw) > 0; }

  // Adds one note for each kind of flaw.
  void Report(std::string_view file, std::vector<Note>& notes) const;

 private:
  struct Tally {
    size_t count = 0;
    size_t first_line = 0;
    std::string example;
  };

  std::array<Tally, static_cast<size_t>(Flaw::kReversedTimes) + 1> tallies_;
};

// `value` if a counter can have it. Otherwise it is flagged and becomes kUnknown.
double CheckedCount(double value, Damage& damage);

// The file is missing or empty, or is not the table it should be. A recording may do without some
// of its files.
class NoTableError : public Error {
 public:
  using Error::Error;
};

// The note for a file that is done without.
Note SetAside(const NoTableError& error);

// Whether a note from Damage::Report is about timestamps only.
bool IsAboutTimes(const Note& note);

}  // namespace ridge
