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
struct Job;
class TraceBuilder;

// What another tool's trace holds, going by the names of its files.
enum class Contents : uint8_t { kKernels, kPerhapsOtherEvents, kCounters };

// What a trace of torch.profiler says of its place in a job.
struct JobClues {
  std::optional<int32_t> rank;
  std::optional<int32_t> rank_count;
  std::optional<int32_t> pid;
  bool is_of_torch = false;
  bool has_gpu_work = true;  // Unless the whole file was searched, and has none.
};
enum class Search : uint8_t { kHead, kWhole };

// One run of a program, found on disk and not yet read.
struct Recording {
  std::filesystem::path path;  // Given to `-p`, it picks this recording and no other.
  // The workload's name may be left empty, and its dispatches too. Unset for a viewer's file.
  std::function<Workload(const ImportOptions&)> read;
  // Set for another tool's trace: the same, and the events from the same reading.
  std::function<Workload(const ImportOptions&, const EventTarget&)> read_with_events;
  Contents contents = Contents::kKernels;
  std::vector<Note> notes;
  std::optional<int32_t> stated_rank;         // What the file itself says.
  std::function<JobClues(Search)> job_clues;  // Set where that takes a search.
};

// The timeline of other tools' traces. Null if one of them is no trace, or has counters and no
// times, or if they have no event.
std::shared_ptr<const timeline::Timeline> ReadOtherTraces(const Job& job, Privacy privacy);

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
