#include "store/build/damage.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

struct Wording {
  std::string_view code;
  std::string_view noun;  // Empty if the flaw can occur only once.
  std::string_view text;
};

// In the order of Flaw.
constexpr auto kWordings = std::to_array<Wording>({
    {"malformed_rows", "row",
     "set aside for lacking cells, an id or a kernel name, or having too many cells"},
    {"cut_off", "", "the last row is cut off and was set aside"},
    {"cut_off", "", "the last value has no line end after it, may be cut off and was set aside"},
    {"cut_off", "", "the file ends early; what precedes the break is used"},
    {"duplicate_rows", "duplicate row", "set aside"},
    {"dangling_records", "record",
     "set aside for naming a kernel, launch or counter that the recording lacks"},
    {"empty_cells", "empty value", "treated as missing"},
    {"unreadable_cells", "value", "set aside as not a valid, unambiguous number"},
    {"rounded_values", "value", "rounded by a spreadsheet, and only that exact"},
    {"rounded_timestamps", "duration",
     "unknown, as are rates: the timestamps are rounded or equal, as after saving from a "
     "spreadsheet"},
    {"reversed_timestamps", "duration",
     "unknown, as are rates: the end precedes the start, or one of them is missing"},
});

constexpr size_t kExampleWidth = 24;

}  // namespace

void Damage::Add(Flaw flaw, size_t line, std::string_view example) {
  Tally& tally = tallies_[static_cast<size_t>(flaw)];
  if (tally.count++ > 0) return;
  tally.first_line = line;
  tally.example = Printable(ElideEnd(example, kExampleWidth));
}

void Damage::Add(const Damage& other) {
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const size_t count = tallies_[i].count + other.tallies_[i].count;
    if (tallies_[i].count == 0) tallies_[i] = other.tallies_[i];
    tallies_[i].count = count;
  }
}

void Damage::Report(std::string_view file, std::vector<Note>& notes) const {
  static_assert(kWordings.size() == std::tuple_size_v<decltype(tallies_)>);
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const auto& [count, line, example] = tallies_[i];
    const auto& [code, noun, text] = kWordings[i];
    if (count == 0) continue;
    std::string message =
        Format("{}: {}{}", file, noun.empty() ? "" : Count(count, noun) + " ", text);
    if (line > 0) {
      message += Format(" ({}line {}{})", count > 1 ? "first on " : "", line,
                        example.empty() ? "" : Format(": \"{}\"", example));
    }
    notes.push_back({std::string(code), message + "."});
  }
}

double CheckedCount(double value, Damage& damage) {
  if (value >= 0 && std::isfinite(value)) return value;
  damage.Add(Flaw::kUnreadableCell);
  return kUnknown;
}

Note SetAside(const NoTableError& error) {
  return {"unreadable_file", Format("A file was set aside: {}.", error.what())};
}

bool IsAboutTimes(const Note& note) { return note.code.ends_with("_timestamps"); }

}  // namespace ridge
