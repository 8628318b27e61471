#include "store/native/native.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "store/native/assembled_file.hpp"
#include "store/native/inventory.hpp"
#include "store/native/job_totals.hpp"
#include "store/native/kept_code.hpp"
#include "store/native/layout.hpp"
#include "store/native/recorded_runs.hpp"
#include "store/native/trace_reader.hpp"
#include "store/native/workload_assembly.hpp"
#include "store/workload/loss_notes.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

Workload ImportRecords(const std::vector<fs::path>& folders, Privacy privacy) {
  native::Assembly assembly;
  // A few ranks at a time, so that the records of a large job are never all in memory.
  const size_t batch = 4 * UsableCores();
  for (size_t first = 0; first < folders.size(); first += batch) {
    std::vector<std::vector<native::RecordedRun>> ranks(std::min(batch, folders.size() - first));
    ParallelFor(ranks.size(), [&](size_t i) { ranks[i] = native::ReadRuns(folders[first + i]); });
    for (auto& runs : ranks) assembly.Add(std::move(runs));
  }
  Workload workload = assembly.Finish();
  if (const std::vector<fs::path> runs = assembly.TracedRuns(); !runs.empty()) {
    workload.timeline = native::OpenRuns(runs, true, privacy);
    workload.has_true_gaps = false;
  }
  return workload;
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
  Workload workload = merged ? std::move(*merged) : ImportRecords(folders, options.privacy);
  if (const std::optional<record::Note> lost = native::LostRanksNote(folder, folders))
    workload.notes.push_back({lost->code, lost->message});
  if (folders.empty() && workload.notes.empty()) {
    throw Error("{} has neither a rank's folder nor {}; restore it from a copy or profile again",
                folder.string(), native::kAssembledFile);
  }
  if (static_cast<int>(folders.size()) < manifest.ranks) {
    workload.notes.push_back({"missing_ranks", Format("Only {} of the job's {} ranks recorded.",
                                                      folders.size(), manifest.ranks)});
  }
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
