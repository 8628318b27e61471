#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/privacy.hpp"
#include "store/workload/device.hpp"

namespace ridge {

struct Selection;

// Says whether a counter, by its canonical name, is worth keeping.
using CounterFilter = std::function<bool(std::string_view counter)>;

struct ImportOptions {
  // Asked once per device, before any counter is read. If it is unset, every counter is kept.
  std::function<CounterFilter(const Device&)> wanted_counters;
  // If it is set, totals of these counters per kernel will do, and a job of many ranks may come
  // back as Workload::totals describes.
  std::function<CounterFilter(const Device&)> wanted_totals;
  bool long_trace_as_totals = false;  // Likewise, for a trace with very many launches.
  // If it is set, nothing else will be selected, so such a trace may keep only these launches.
  const Selection* selection = nullptr;
  // Every report is made from what this lets through, so none needs a filter of its own.
  Privacy privacy = Privacy::kShared;
};

// Keeps the counters that are wanted for any of `devices`. Asks once for each architecture.
CounterFilter WantedCounters(const ImportOptions& options, std::span<const Device> devices);

}  // namespace ridge
