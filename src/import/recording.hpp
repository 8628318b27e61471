#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "import/import.hpp"

// What the readers of all formats have in common.
namespace ridge {

struct EventTarget;
class TraceBuilder;

// What another tool's trace holds, going by the names of its files.
enum class Contents : uint8_t { kKernels, kPerhapsOtherEvents, kCounters };

// One run of a program, found on disk and not yet read.
struct Recording {
  std::filesystem::path path;  // Given to `-p`, it picks this recording and no other.
  // The workload's name may be left empty, and its dispatches too. Unset for a viewer's file.
  std::function<Workload(const ImportOptions&)> read;
  // Set for another tool's trace: the same, and the events from the same reading.
  std::function<Workload(const ImportOptions&, const EventTarget&)> read_with_events;
  Contents contents = Contents::kKernels;
  std::vector<Note> notes;
  std::optional<int32_t> stated_rank;  // What the file itself says.
};

// If the recordings are the ranks of one job, the rank of each; otherwise nothing. Their paths
// then differ only in a number that follows "rank" or is a folder's whole name. Bare numbers must
// start at 0 and be dense, since folders called 1024 and 2048 are more likely problem sizes.
std::vector<int32_t> RanksOf(std::span<const Recording> recordings);

// The timeline of other tools' traces, with a rank for each if there are several. Null if one of
// them is no trace, or has counters and no times, or if they have no event.
std::shared_ptr<const timeline::Timeline> ReadOtherTraces(std::span<const Recording> recordings,
                                                          std::span<const int32_t> ranks,
                                                          Privacy privacy);

// Reads a run, or the ranks of a job, and gathers the events of other tools' traces on the way.
class RecordingReader {
 public:
  RecordingReader(std::span<const Recording> recordings, Privacy privacy);
  ~RecordingReader();

  Workload Read(const Recording& recording, const ImportOptions& options,
                std::optional<int32_t> rank = {});
  // Gives the workload their timeline and its notes, unless counting has distorted it.
  void AttachTimeline(Workload& workload);

 private:
  bool is_job_;
  std::unique_ptr<TraceBuilder> events_;
  std::string why_no_events_;
};

// Throws the Error that lists `choices`, the different runs that `path` holds.
[[noreturn]] void RefuseSeveralRuns(const std::filesystem::path& path,
                                    std::span<const std::filesystem::path> choices);

// "pmc_perf" for pmc_perf.csv and pmc_perf.csv.gz; empty for any other kind of file.
std::string CsvStem(const std::filesystem::path& file);

// Where the table that a profiler wrote to `csv` is now: it may have been gzipped or resaved.
std::filesystem::path TablePath(const std::filesystem::path& csv);

// "MI300X" for "AMD Instinct MI300X".
std::string WithoutBrand(std::string_view product);

// Orders paths as people count: pmc_2 before pmc_10.
bool NaturalLess(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace ridge
