#include "cli/share/trace_export_flags.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

using timeline::EventKind;

constexpr std::string_view kGroupNames =
    "kernels, copies, calls, ranges, locks, scheduling, samples, allocations, counters";

// The group of each EventKind. Pauses are always kept, as they explain gaps.
constexpr auto kGroups = std::to_array<std::string_view>(
    {"kernels", "copies", "copies", "calls", "calls", "locks", "locks", "ranges", "scheduling", "",
     "ranges", "allocations", "allocations", "samples", "counters"});
static_assert(kGroups.size() == static_cast<size_t>(record::kLastEventKind) + 1);

std::vector<EventKind> KindsOf(const std::vector<std::string>& tokens) {
  if (tokens.empty()) return {};
  std::vector<EventKind> kinds = {EventKind::kPause};
  const std::string joined = ToLower(Join(tokens, ","));
  for (const std::string_view group : Split(joined, ',')) {
    if (group.empty() || std::ranges::count(kGroups, group) == 0) {
      throw UsageError("--events takes {}; not '{}'", kGroupNames, group);
    }
    for (size_t kind = 0; kind < kGroups.size(); ++kind) {
      if (kGroups[kind] == group) kinds.push_back(EventKind(kind));
    }
  }
  return kinds;
}

uint64_t BytesOf(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>({{"", 1},
                                                                              {"k", 1e3},
                                                                              {"m", 1e6},
                                                                              {"g", 1e9},
                                                                              {"ki", 0x1p10},
                                                                              {"mi", 0x1p20},
                                                                              {"gi", 0x1p30}});
  const size_t digits = text.find_last_of("0123456789") + 1;
  std::string unit = ToLower(Trim(text.substr(digits)));
  if (unit.ends_with('b')) unit.pop_back();
  for (const auto& [name, worth] : kUnits) {
    const double bytes = ParseNumber(text.substr(0, digits)).value_or(0) * worth;
    if (name == unit && bytes >= 1) return static_cast<uint64_t>(std::min(bytes, 0x1p62));
  }
  throw UsageError("--max-size takes a size such as 5000000, 50MB or 1GiB, not '{}'", text);
}

}  // namespace

void TraceExportFlags::Declare(Options& options) {
  options.Section("Cutting a trace down");
  options.List("--events", events_, "KIND", Format("Only these: {}", kGroupNames));
  options.Text("--max-size", max_size_, "BYTES",
               "Merge the shortest events until the file is no larger: 5000000, 50MB, 1GiB");
}

bool TraceExportFlags::AnyIsGiven() const { return !(max_size_.empty() && events_.empty()); }

TraceExportOptions TraceExportFlags::Parse() const {
  TraceExportOptions options;
  options.events.kinds = KindsOf(events_);
  if (!max_size_.empty()) options.max_bytes = BytesOf(max_size_);
  return options;
}

}  // namespace ridge
