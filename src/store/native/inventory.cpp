#include "store/native/inventory.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/transient_path.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "store/native/layout.hpp"

namespace ridge::record {

struct ListedFile {
  std::string name;
  uint64_t bytes = 0;
};
void Fields(Is<ListedFile> auto& file, auto field) {
  field(1, file.name);
  field(2, file.bytes);
}

struct Inventory {
  std::vector<ListedFile> files;
};
void Fields(Is<Inventory> auto& inventory, auto field) { field(1, inventory.files); }

}  // namespace ridge::record

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

constexpr const char* kPartial = "partial_recording";

fs::path ListOf(const fs::path& rank_folder, int run) {
  return rank_folder.parent_path() / kInventoryFolder /
         Format("{}-{}.rec", NumberOf(rank_folder), run);
}

fs::path ListOf(const fs::path& run_folder) {
  return ListOf(run_folder.parent_path(), NumberOf(run_folder));
}

std::string NameOfRun(const fs::path& run_folder) {
  return run_folder.parent_path().filename() / run_folder.filename();
}

// Nothing if it is absent or damaged.
std::optional<record::Inventory> ReadList(const fs::path& file) {
  std::optional<record::Inventory> inventory;
  if (std::error_code absent; !fs::is_regular_file(file, absent)) return inventory;
  record::ReadChunks(
      file, [&](std::string_view chunk) { inventory = record::Decode<record::Inventory>(chunk); });
  return inventory;
}

// Not with Publish, as each of thousands of ranks would list the folder.
void WriteList(const fs::path& file, const record::Inventory& inventory) {
  fs::create_directory(file.parent_path());
  const TransientPath draft(file.parent_path() / Format(".{}.new", file.filename().string()));
  fs::remove(draft.Path());
  record::ChunkWriter(draft.Path()).Append(record::Encode(inventory));
  fs::rename(draft.Path(), file);
}

// A file may have grown, if its process outlived the program.
void CompareWithList(const record::Inventory& inventory, RunAudit& run) {
  for (const auto& [name, bytes] : inventory.files) {
    const fs::path file = run.folder / fs::path(name).filename();
    std::error_code absent;
    const uintmax_t found = fs::file_size(file, absent);
    if (absent) {
      run.losses.push_back(MissingNote(NameInWorkload(file)));
    } else if (found < bytes) {
      run.losses.push_back(
          {kPartial, Format("{} ends early: it has {} of its {} bytes, and the rest is lost.",
                            NameInWorkload(file), found, bytes)});
    }
  }
}

void CheckFilled(const fs::path& file, RunAudit& run) {
  std::error_code error;
  if (fs::file_size(file, error) == 0) {
    run.losses.push_back(
        {kPartial, Format("{} is empty, and what it recorded is lost.", NameInWorkload(file))});
  } else if (error == std::errc::no_such_file_or_directory) {
    run.losses.push_back(MissingNote(NameInWorkload(file)));
  }
}

// Such files are numbered without gaps, and made with their first chunk.
void CheckSeries(const std::vector<fs::path>& files, std::string_view prefix, int next,
                 RunAudit& run) {
  for (const fs::path& file : files) {
    if (NumberOf(file) != next) {
      run.losses.push_back(
          MissingNote(NameInWorkload(run.folder / Format("{}-{}.rec", prefix, next))));
    }
    CheckFilled(file, run);
    next = NumberOf(file) + 1;
  }
}

void CheckWithoutList(RunAudit& run) {
  const std::vector<fs::path> processes = ProcessFiles(run.folder);
  CheckSeries(processes, "process", 0, run);
  if (!processes.empty()) CheckFilled(run.folder / kRunFile, run);
  if (const std::vector<fs::path> events = EventFiles(run.folder); !events.empty()) {
    CheckSeries(events, "events", NumberOf(events.front()), run);
    CheckFilled(run.folder / kTraceFile, run);
  }
  if (!processes.empty() || HoldsTrace(run.folder)) return;
  // A run that recorded nothing is not kept.
  run.losses.push_back(
      {kPartial, Format("{} has no records: they are lost, or its ridge is still running or was "
                        "killed.",
                        NameOfRun(run.folder))});
}

int CountRuns(const fs::path& rank_folder, const std::vector<fs::path>& run_folders) {
  int count = run_folders.empty() ? 0 : NumberOf(run_folders.back()) + 1;
  for (std::error_code absent; fs::exists(ListOf(rank_folder, count), absent);) ++count;
  return count;
}

}  // namespace

void WriteInventory(const fs::path& run_folder) {
  record::Inventory inventory;
  for (const fs::directory_entry& entry : fs::directory_iterator(run_folder)) {
    if (entry.path().extension() == ".rec" && entry.path().filename() != kTotalsFile)
      inventory.files.push_back({entry.path().filename(), entry.file_size()});
  }
  std::ranges::sort(inventory.files, {}, &record::ListedFile::name);
  WriteList(ListOf(run_folder), inventory);
}

void UpdateInventory(const fs::path& file_of_run, uintmax_t bytes_before) {
  const fs::path list = ListOf(file_of_run.parent_path());
  std::optional<record::Inventory> inventory = ReadList(list);
  if (!inventory) return;
  for (auto& [name, bytes] : inventory->files) {
    if (name == file_of_run.filename()) bytes += fs::file_size(file_of_run) - bytes_before;
  }
  WriteList(list, *inventory);
}

void RemoveInventory(const fs::path& rank_folder) {
  std::error_code absent;
  for (int run = RunsEverMade(rank_folder); run-- > 0;)
    fs::remove(ListOf(rank_folder, run), absent);
}

int RunsEverMade(const fs::path& rank_folder) {
  return CountRuns(rank_folder, RunFolders(rank_folder));
}

RankAudit AuditRank(const fs::path& rank_folder) {
  RankAudit audit;
  int next = 0;
  const auto note_lost_before = [&](int number) {
    if (number > next) audit.losses.push_back(MissingNote(NameOfRun(RunFolder(rank_folder, next))));
    next = number + 1;
  };
  const std::vector<fs::path> folders = RunFolders(rank_folder);
  for (const fs::path& folder : folders) {
    note_lost_before(NumberOf(folder));
    const std::optional<record::Inventory> inventory = ReadList(ListOf(folder));
    RunAudit& run = audit.runs.emplace_back(RunAudit{folder, inventory.has_value()});
    inventory ? CompareWithList(*inventory, run) : CheckWithoutList(run);
  }
  note_lost_before(CountRuns(rank_folder, folders));
  return audit;
}

std::optional<record::Note> UnlistedNote(const RunAudit& run) {
  if (run.is_listed) return std::nullopt;
  const fs::path rank_folder = run.folder.parent_path();
  if (!ReadManifest(rank_folder.parent_path()).has_inventory) return std::nullopt;
  // A rank that ended well, and whose folder was copied by itself.
  if (fs::exists(rank_folder / kFinishedFile) && !fs::exists(ListOf(rank_folder, 0)))
    return std::nullopt;
  return record::Note{
      kPartial,
      Format("{} may not be whole: its ridge is still running or was killed, or {}/{} is lost.",
             NameOfRun(run.folder), kInventoryFolder, ListOf(run.folder).filename().string())};
}

std::optional<record::Note> LostRanksNote(const fs::path& workload,
                                          std::span<const fs::path> rank_folders) {
  std::set<int64_t> lost;
  std::error_code absent;
  for (const fs::path& list : fs::directory_iterator(workload / kInventoryFolder, absent)) {
    const std::string name = list.filename();
    if (const auto rank = ParseInteger(name.substr(0, name.find('-')))) lost.insert(*rank);
  }
  for (const fs::path& folder : rank_folders) lost.erase(NumberOf(folder));
  if (lost.empty()) return std::nullopt;
  const std::string others = lost.size() > 1 ? Format(" (and {} more)", lost.size() - 1) : "";
  return MissingNote(Format("rank-{}{}", *lost.begin(), others));
}

record::Note MissingNote(std::string_view name_in_workload) {
  return {kPartial, Format("{} is missing, and what it recorded is lost.", name_in_workload)};
}

record::Note MissingRanksNote(size_t recorded, int ranks) {
  return {"missing_ranks", Format("Only {} of the job's {} ranks recorded.", recorded, ranks)};
}

}  // namespace ridge::native
