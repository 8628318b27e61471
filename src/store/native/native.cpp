#include "store/native/native.hpp"

#include <algorithm>
#include <map>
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
#include "store/native/recorded_runs.hpp"
#include "store/native/trace_reader.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/loss_notes.hpp"
#include "store/workload/rearrange.hpp"
#include "store/workload/run_join.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// Thousands of ranks may say much the same.
void KeepFewOfEachKind(std::vector<Note>& notes) {
  constexpr size_t kMostPerCode = 3;
  std::map<std::string, size_t> counts;
  for (Note& note : std::exchange(notes, {})) {
    if (std::ranges::count(notes, note.message, &Note::message) > 0) continue;
    const size_t count = ++counts[note.code];
    if (count == kMostPerCode + 1) note.message = "More notes of the same kind are left out.";
    if (count <= kMostPerCode + 1) notes.push_back(std::move(note));
  }
}

Workload ImportRecords(const std::vector<fs::path>& folders, Privacy privacy) {
  Workload job;
  std::optional<Interner> interner;
  std::vector<fs::path> traced_runs;
  bool has_events = true;
  bool has_true_gaps = true;
  // A few ranks at a time, so that the records of a large job are never all in memory.
  const size_t batch = 4 * UsableCores();
  for (size_t first = 0; first < folders.size(); first += batch) {
    std::vector<std::pair<fs::path, Workload>> ranks(std::min(batch, folders.size() - first));
    ParallelFor(ranks.size(), [&](size_t i) {
      native::RecordedRun joined = native::JoinRuns(native::ReadRuns(folders[first + i]));
      ranks[i].first = joined.folder;
      ranks[i].second = native::Classify(std::move(joined));
    });
    for (auto& [run, rank] : ranks) {
      if (rank.timeline) traced_runs.push_back(run);
      has_events &= rank.timeline || rank.dispatches.empty();
      has_true_gaps &= rank.has_true_gaps || rank.dispatches.empty();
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
  for (size_t i = 0; i < job.passes.size(); ++i) job.passes[i].name = Format("pass {}", i + 1);
  std::ranges::sort(job.devices, {}, &Device::id);
  KeepFewOfEachKind(job.notes);
  job.timeline = has_events ? native::OpenRuns(traced_runs, true, privacy) : nullptr;
  job.has_true_gaps = has_true_gaps && !has_events;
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
