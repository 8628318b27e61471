#include "import/amd/wide_layout.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/text.hpp"
#include "import/amd/counter_names.hpp"
#include "import/amd/wide_csv.hpp"
#include "import/recording.hpp"
#include "store/workload/run_join.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// pmc_perf.csv may hold timestamps that have been through a double.
constexpr double kSameDurationNs = 16;

bool HasDuration(const Dispatch& dispatch) { return !std::isnan(dispatch.duration_ns); }

fs::path LevelFile(const fs::path& folder, std::string_view level) {
  return TablePath(folder / Format("{}.csv", level));
}

fs::path TimestampsFile(const fs::path& folder) { return TablePath(folder / "timestamps.csv"); }

// A file that the workload can do without: if it is unusable, a note says so.
std::optional<CsvFile> OpenIfUsable(const fs::path& path, std::vector<Note>& notes) {
  if (!fs::exists(path)) return std::nullopt;
  try {
    CsvFile file(path);
    FindLaunchColumns(file);
    return file;
  } catch (const NoTableError& error) {
    notes.push_back(SetAside(error));
    return std::nullopt;
  }
}

// The launches of a file that is read for its times alone.
std::optional<Workload> ReadTimes(const fs::path& path, std::vector<Note>& notes) {
  std::optional<CsvFile> file = OpenIfUsable(path, notes);
  if (!file) return std::nullopt;
  Workload timed = ReadWideCsv(*file, FindLaunchColumns(*file), {});
  // rocprofv2 counts from 1 when it traces and from 0 when it reads counters.
  if (file->Header().Has("correlationid") && !timed.dispatches.empty() &&
      timed.dispatches[0].id > 0) {
    for (Dispatch& dispatch : timed.dispatches) --dispatch.id;
  }
  return timed;
}

// With rocprof v1 and v2, times come from a run of their own, and rocprof-compute copied them into
// pmc_perf.csv by row position: they are other launches' wherever rows were dropped or reordered.
void AdoptTimes(Workload& workload, Workload timed, RunJoiner& joiner) {
  if (std::ranges::none_of(timed.dispatches, HasDuration)) {
    if (std::ranges::any_of(workload.dispatches, HasDuration)) {
      workload.notes.push_back(
          {"unreadable_file",
           Format("{} has no usable times; those of {} are used.", timed.name, workload.name)});
    }
    return;
  }
  std::erase_if(workload.notes, IsAboutTimes);
  const std::vector<DispatchIndex> match = joiner.Attach(timed);
  std::vector<Dispatch> retimed = workload.dispatches;
  for (Dispatch& dispatch : retimed) CopyTimes({}, dispatch);
  size_t misplaced = 0;
  for (size_t i = 0; i < match.size(); ++i) {
    if (match[i] == kNoDispatch) continue;
    const double copied = workload.dispatches[match[i]].duration_ns;
    misplaced += std::abs(copied - timed.dispatches[i].duration_ns) > kSameDurationNs;
    CopyTimes(timed.dispatches[i], retimed[match[i]]);
  }
  // Copies that are right wherever they can be checked make up for rows that the original has lost.
  if (misplaced == 0 && std::ranges::count(match, kNoDispatch) == 0) {
    for (size_t i = 0; i < retimed.size(); ++i) {
      if (!HasDuration(retimed[i])) CopyTimes(workload.dispatches[i], retimed[i]);
    }
  }
  workload.dispatches = std::move(retimed);
  if (misplaced > 0) {
    workload.notes.push_back(
        {"durations_rejoined", Format("{} has the wrong duration for {}; times are taken from {}.",
                                      workload.name, Count(misplaced, "dispatch"), timed.name)});
  }
}

void AttachLevelFile(const fs::path& path, const CounterFilter& wanted, Workload& workload,
                     RunJoiner& joiner) {
  std::optional<CsvFile> file = OpenIfUsable(path, workload.notes);
  if (!file) return;
  const std::vector<WideCounter> counters = FindWideCounters(*file, wanted);
  const auto is_known = [&](const WideCounter& counter) {
    return std::ranges::any_of(workload.passes,
                               [&](const Pass& pass) { return pass.Find(counter.name); });
  };
  if (std::ranges::all_of(counters, is_known)) return;
  LaunchColumns launches = FindLaunchColumns(*file);
  launches.IgnoreTimes();
  Workload run = ReadWideCsv(*file, launches, counters);
  joiner.Attach(run);
}

// perfmon/ lists the passes that were planned. Without it, the five oldest levels come together.
void NoteMissingLevelFiles(const fs::path& folder, std::vector<Note>& notes) {
  const auto is_present = [&](std::string_view level) {
    return fs::exists(LevelFile(folder, level));
  };
  const bool expect_five =
      !fs::exists(folder / "perfmon") && std::ranges::any_of(kLevelCounters, is_present);
  std::vector<std::string> missing;
  for (const std::string_view level : kLevelCounters) {
    const bool expected = fs::exists(folder / "perfmon" / Format("{}.txt", level)) ||
                          (expect_five && level.starts_with("SQ_"));
    if (expected && !is_present(level)) missing.push_back(Format("{}.csv", level));
  }
  if (missing.empty()) return;
  notes.push_back(
      {"missing_file", Format("{} {} missing, and so are the latencies and occupancy that need {}.",
                              Join(missing, ", "), missing.size() == 1 ? "is" : "are",
                              missing.size() == 1 ? "it" : "them")});
}

// Where timestamps.csv is lost, a level file has its times: no rows were dropped from those.
fs::path TimesFile(const CsvFile& joined, const Workload& workload) {
  const fs::path folder = joined.Path().parent_path();
  const bool rows_dropped =
      workload.dispatches.back().id >= static_cast<int64_t>(workload.dispatches.size());
  if (!fs::exists(TimestampsFile(folder)) && rows_dropped && joined.Header().Has("obj")) {
    for (const std::string_view level : kLevelCounters) {
      if (fs::exists(LevelFile(folder, level))) return LevelFile(folder, level);
    }
  }
  return TimestampsFile(folder);
}

}  // namespace

Workload ReadJoinedWideLayout(CsvFile& joined, const CounterFilter& wanted, MatchBy by) {
  const fs::path folder = joined.Path().parent_path();
  Workload workload =
      ReadWideCsv(joined, FindLaunchColumns(joined), FindWideCounters(joined, wanted));
  if (workload.dispatches.empty()) return workload;
  RunJoiner joiner(workload, by);
  if (std::optional<Workload> timed = ReadTimes(TimesFile(joined, workload), workload.notes)) {
    AdoptTimes(workload, std::move(*timed), joiner);
  }
  for (const std::string_view level : kLevelCounters)
    AttachLevelFile(LevelFile(folder, level), wanted, workload, joiner);
  joiner.NoteMismatches();
  NoteMissingLevelFiles(folder, workload.notes);
  return workload;
}

Workload ReadUnjoinedWideLayout(const std::vector<fs::path>& passes, const CounterFilter& wanted,
                                MatchBy by) {
  const fs::path folder = passes[0].parent_path();
  std::vector<Note> notes;
  std::vector<Run> runs;
  for (const fs::path& path : passes) {
    if (std::optional<CsvFile> file = OpenIfUsable(path, notes)) {
      runs.push_back(
          {ReadWideCsv(*file, FindLaunchColumns(*file), FindWideCounters(*file, wanted))});
    }
  }
  if (runs.empty()) return {.notes = notes};
  Workload workload = JoinRuns(std::move(runs), Duration::kMeanOfRuns, by);
  workload.notes.insert(workload.notes.end(), notes.begin(), notes.end());
  if (std::optional<Workload> timed = ReadTimes(TimestampsFile(folder), workload.notes)) {
    // The passes' own times were not copied from that run, so there is nothing to check.
    if (std::ranges::any_of(timed->dispatches, HasDuration)) {
      for (Dispatch& dispatch : workload.dispatches) CopyTimes({}, dispatch);
      for (Pass& pass : workload.passes) pass.duration_ns.clear();
    }
    RunJoiner joiner(workload, by);
    AdoptTimes(workload, std::move(*timed), joiner);
    joiner.NoteMismatches();
  }
  return workload;
}

}  // namespace ridge
