#include "analysis/open_workload.hpp"

#include "import/import.hpp"
#include "metrics/chip_facts.hpp"
#include "metrics/counter_needs.hpp"
#include "metrics/layout.hpp"
#include "metrics/suspect_counters.hpp"
#include "store/workload/only_totals.hpp"

namespace ridge {
namespace {

CounterFilter WantedCounters(const Catalog& catalog, Device device, const OpenOptions& options) {
  std::vector<Note> unused;
  CompleteDevice(catalog, options.corrections, device, unused);
  const bool lists_other_counters =
      MakeLayout(catalog, catalog.LineageOf(device), {options.block_tokens})
          .HasBlock(kOtherCountersBlock);
  return
      [&catalog, lists_other_counters,
       is_usable = UsableCounters(catalog, device, options.block_tokens)](std::string_view name) {
        return is_usable(name) || catalog.witnesses.contains(name) ||
               (lists_other_counters && !name.ends_with(']'));
      };
}

}  // namespace

Workload OpenWorkload(const Catalog& catalog, const std::filesystem::path& path,
                      const OpenOptions& options) {
  ImportOptions narrow{
      .long_trace_as_totals = options.totals_suffice || options.long_trace_as_totals,
      .selection = options.selection,
      .privacy = options.privacy};
  if (options.totals_suffice) {
    narrow.wanted_totals = [&](const Device& device) {
      return UsableCounters(catalog, device, {std::to_string(kTopStatsBlock)});
    };
  }
  if (!options.every_counter) {
    narrow.wanted_counters = [&](const Device& device) {
      return WantedCounters(catalog, device, options);
    };
  }
  Workload workload = ImportWorkload(path, narrow);
  // Whether these zeros are suspect depends on the counters that were not read.
  if (!options.every_counter && !workload.passes.empty() && AllCountersAreZero(workload))
    workload = ImportWorkload(path, {.privacy = options.privacy});
  for (Device& device : workload.devices) catalog.Describe(device);
  SetAsideSuspectCounters(catalog, workload);
  if (workload.dispatches.empty()) return workload;  // A trace of a program that used no GPU.

  for (Device& device : workload.devices) {
    std::vector<Note> notes;
    CompleteDevice(catalog, options.corrections, device, notes);
    if (HasOnlyTotals(workload)) continue;  // Those notes are about metrics.
    for (Note& note : notes) {
      const bool is_new = std::ranges::count(workload.notes, note.message, &Note::message) == 0;
      if (is_new) workload.notes.push_back(std::move(note));
    }
  }
  return workload;
}

}  // namespace ridge
