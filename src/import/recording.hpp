#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "import/import.hpp"

// What the readers of all formats have in common.
namespace ridge {

// One run of a program, found on disk and not yet read.
struct Recording {
  std::filesystem::path path;  // Given to `-p`, it picks this recording and no other.
  // The workload's name may be left empty, and its dispatches too.
  std::function<Workload(const ImportOptions&)> read;
};

// Keeps the counters that are wanted for any of `devices`. Asks once for each architecture.
CounterFilter WantedCounters(const ImportOptions& options, std::span<const Device> devices);

// Throws the Error that lists `choices`, the different runs that `path` holds.
[[noreturn]] void RefuseSeveralRuns(const std::filesystem::path& path,
                                    std::span<const std::filesystem::path> choices);

// "pmc_perf" for pmc_perf.csv and pmc_perf.csv.gz; empty for any other kind of file.
std::string CsvStem(const std::filesystem::path& file);

// Orders paths as people count: pmc_2 before pmc_10.
bool NaturalLess(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace ridge
