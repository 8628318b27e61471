#include "store/native/native.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "store/native/assembled_file.hpp"
#include "store/native/inventory.hpp"
#include "store/native/job_totals.hpp"
#include "store/native/joined_runs.hpp"
#include "store/native/kept_code.hpp"
#include "store/native/layout.hpp"
#include "store/native/trace_reader.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/notes.hpp"
#include "store/workload/rearrange.hpp"
#include "store/workload/run_join.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

Workload ImportRecords(const std::vector<fs::path>& folders, Privacy privacy) {
  Workload job;
  std::optional<Interner> interner;
  native::JobTimeline timeline;
  // A few ranks at a time, so that the records of a large job are never all in memory.
  const size_t batch = 4 * UsableCores();
  for (size_t first = 0; first < folders.size(); first += batch) {
    std::vector<Workload> ranks(std::min(batch, folders.size() - first));
    ParallelFor(ranks.size(), [&](size_t i) { ranks[i] = native::ReadRank(folders[first + i]); });
    for (Workload& rank : ranks) {
      timeline.Add(rank);
      if (!interner) {
        interner.emplace(job = std::move(rank));
        continue;
      }
      for (Dispatch& dispatch : rank.dispatches) dispatch.id += std::ssize(job.dispatches);
      if (job.dispatches.empty()) job.profiled_blocks = rank.profiled_blocks;
      if (!rank.dispatches.empty()) UniteBlocks(job, rank);
      AppendProcess(job, *interner, std::move(rank));
    }
  }
  size_t number = 0;
  for (Pass& pass : job.passes) {
    if (!pass.IsFromTimer()) pass.name = Format("pass {}", ++number);
  }
  std::ranges::sort(job.devices, {}, &Device::id);
  for (const Note& note : std::exchange(job.notes, {})) AddNote(job.notes, note);
  timeline.GiveTo(job, privacy);
  return job;
}

Workload ImportRanks(const fs::path& folder, const native::Manifest& manifest,
                     const ImportOptions& options) {
  // Up to here, reading every launch is as quick, and it shows a kernel's classes too.
  constexpr size_t kMostRanksReadWhole = 8;
  const std::vector<fs::path> folders = native::RankFolders(folder);
  std::optional<Workload> merged;
  if (options.wanted_totals && folders.size() > kMostRanksReadWhole) {
    merged = native::MergeRankTotals(folders, options);
  }
  if (merged && native::HoldsTrace(native::RunFolder(folders.front(), 0))) {
    merged->notes.push_back(
        {"no_timeline", Format("Above {} ranks the summary leaves out the timeline; --rank N has "
                               "one rank's, and --findings that of all.",
                               kMostRanksReadWhole)});
  }
  Workload workload = merged ? std::move(*merged) : ImportRecords(folders, options.privacy);
  if (const auto lost = native::LostRanksNote(folder, folders)) workload.notes.push_back(*lost);
  if (folders.empty() && workload.notes.empty()) {
    throw Error("{} has neither a rank's folder nor {}; restore it from a copy or profile again",
                folder.string(), native::kAssembledFile);
  }
  if (std::ssize(folders) < manifest.ranks)
    workload.notes.push_back(native::MissingRanksNote(folders.size(), manifest.ranks));
  return workload;
}

void DropUnwantedCounters(const ImportOptions& options, Workload& workload) {
  const CounterFilter wanted = WantedCounters(options, workload.devices);
  for (Pass& pass : workload.passes) {
    std::erase_if(pass.counters, [&](const CounterColumn& column) { return !wanted(column.name); });
  }
}

}  // namespace

bool IsNativeWorkload(const fs::path& folder) {
  std::error_code error;
  return fs::is_regular_file(folder / native::kManifestFile, error);
}

Workload ImportNativeWorkload(const fs::path& folder, const ImportOptions& options) {
  const native::Manifest manifest = native::ReadManifest(folder);
  const fs::path assembled = folder / native::kAssembledFile;
  Workload workload = fs::exists(assembled) ? native::ReadAssembledFile(assembled, options.privacy)
                                            : ImportRanks(folder, manifest, options);
  // A summary has room for few notes.
  std::ranges::stable_partition(workload.notes, IsAboutLoss);
  if (workload.dispatches.empty() || workload.devices.empty()) {
    throw Error("{} holds no kernel launches{}", folder.string(),
                workload.notes.empty() ? "; profile again" : ". " + workload.notes.front().message);
  }
  workload.name = manifest.name;
  workload.source = folder;
  native::LocateCode(workload, folder);
  DropUnwantedCounters(options, workload);
  return workload;
}

void WriteNativeWorkload(const Workload& workload, const fs::path& folder) {
  if (IsNativeWorkload(folder)) throw Error("{} already holds a workload", folder.string());
  std::error_code ignored;  // Writing the first file reports it.
  fs::create_directories(folder, ignored);
  native::WriteAssembledFile(workload, folder / native::kAssembledFile);
  native::CopyCode(workload, folder);
  native::WriteManifest(folder, {.name = workload.name});
}

}  // namespace ridge
