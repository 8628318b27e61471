#include "team/import_job.hpp"

#include <algorithm>
#include <ctime>
#include <set>

#include "analysis/open_workload.hpp"
#include "import/import.hpp"
#include "metrics/layout.hpp"
#include "store/native/native.hpp"
#include "store/workload/merge.hpp"
#include "store/workload/notes.hpp"
#include "store/workload/only_totals.hpp"
#include "team/fetch.hpp"
#include "team/old_import.hpp"
#include "team/raw_files.hpp"
#include "team/tables.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

using Change = ImportResult::Change;

// A recording on this machine, ready to be stored.
struct Source {
  Source(const Catalog& catalog, const fs::path& input, Privacy privacy)
      : Source(input,
               OpenWorkload(catalog, input,
                            {.block_tokens = {std::to_string(kTopStatsBlock)}, .privacy = privacy}),
               privacy) {}

  Source(fs::path input, const Workload& workload, Privacy privacy)
      : path(std::move(input)),
        name(workload.name),
        device(workload.devices.front()),
        dispatches(static_cast<int64_t>(workload.LaunchCount())),
        files(path, privacy),
        digest(Digest(files.Files())) {
    RequireSingleLaunches(workload, "the database");
    std::ranges::copy_if(workload.notes, std::back_inserter(losses), IsAboutLoss);
  }

  fs::path path;
  std::string name;
  Device device;
  int64_t dispatches;
  LocalFiles files;
  uint64_t digest;
  std::vector<Note> losses;
};

double BytesOf(std::span<const LocalFile> files) {
  double bytes = 0;
  for (const LocalFile& file : files) bytes += static_cast<double>(fs::file_size(file.path));
  return bytes;
}

// As sysinfo.csv spells it, where there is one.
std::string SocOf(const Device& device) {
  const std::string* recorded = device.Find("gpu_model");
  for (std::string name : {recorded ? *recorded : "", device.model, device.arch}) {
    std::ranges::replace(name, ' ', '-');
    if (!name.empty()) return name;
  }
  return "unknown";
}

[[noreturn]] void Conflict(const Entry& stored, std::string_view why) {
  throw Error(
      "{} is stored already, and {}. Store this recording beside it with --name, or replace it "
      "with --overwrite",
      stored.name, why);
}

// Whether the last of `profiles` measured anything that those before it did not.
bool AddsMeasurements(const std::vector<Workload>& profiles) {
  std::set<std::string_view> counters;
  bool has_samples = false;
  bool adds = false;
  for (const Workload& profile : profiles) {
    adds = !has_samples && !profile.pc_samples.empty();
    has_samples |= adds;
    for (const Pass& pass : profile.passes) {
      for (const CounterColumn& column : pass.counters) adds |= counters.insert(column.name).second;
    }
  }
  return adds;
}

Workload Merge(const Entry& stored, std::vector<Workload> profiles, Privacy privacy) {
  const auto is_empty = [](const Workload& profile) { return profile.dispatches.empty(); };
  if (std::ranges::any_of(profiles, is_empty) || !AddsMeasurements(profiles))
    Conflict(stored, "this is another recording with no counters to add to it");
  try {
    return MergeWorkloads(std::move(profiles), privacy);
  } catch (const Error& error) {
    Conflict(stored, Format("Ridge {}", error.what()));
  }
}

// One try at replacing the entry `base`.
class Attempt {
 public:
  Attempt(mongo::Connection& connection, const Catalog& catalog, const ImportRequest& request,
          const std::string& database, std::optional<Entry> base)
      : connection_(connection),
        catalog_(catalog),
        request_(request),
        base_(std::move(base)),
        generation_(connection, database, base_) {}

  [[nodiscard]] const std::string& GenerationId() const { return generation_.Id(); }

  // Nothing if another import came first.
  std::optional<ImportResult> Run(const Source& source, const Label& label) {
    Entry entry{.imported_at = std::time(nullptr), .label = label};
    if (base_) base_->RequireKnownLayout();
    if (!base_ || request_.overwrite)
      return Store(std::move(entry), {&source}, source, base_ ? Change::kReplaced : Change::kAdded);

    if (!base_->IsFromOldTool() && base_->label != label)
      Conflict(*base_, Format("is '{}' of team '{}'", base_->label.workload, base_->label.team));
    // It may have been stored with what is private in it.
    const uint64_t whole_digest = Digest(source.files.Originals());
    const auto is_source = [&](const StoredFiles& files) {
      return (files.digest == source.digest || files.digest == whole_digest) &&
             files.selector == source.files.Selector();
    };
    if (std::ranges::any_of(base_->recordings, is_source)) return ImportResult{.entry = *base_};
    entry.imported_at = base_->imported_at;  // Its place in a kernel's history.
    entry.recordings = base_->recordings;
    return MergeAndStore(std::move(entry), source);
  }

 private:
  std::optional<ImportResult> MergeAndStore(Entry entry, const Source& source) {
    std::vector<const Source*> additions = {&source};
    const ImportOptions options{.privacy = request_.privacy};
    std::vector<Workload> profiles;
    for (const StoredFiles& files : base_->recordings) {
      const fs::path parent = scratch_.Path() / std::to_string(profiles.size());
      profiles.push_back(
          ImportWorkload(FetchRecording(connection_, base_->name, files, parent), options));
    }
    // What the old tool imported exists only as tables, which are about to be replaced.
    std::optional<Source> old;
    if (base_->IsFromOldTool()) {
      const fs::path folder = scratch_.Path() / "old";
      RebuildOldImport(connection_, base_->name, folder);
      additions.insert(additions.begin(), &old.emplace(catalog_, folder, request_.privacy));
      profiles.push_back(ImportWorkload(folder, options));
    }
    for (Workload& profile : profiles) profile.source = "the stored recording";
    profiles.push_back(ImportWorkload(source.path, options));

    const fs::path folder = scratch_.Path() / "merged";
    WriteNativeWorkload(Merge(*base_, std::move(profiles), request_.privacy), folder);
    return Store(std::move(entry), additions, Source(catalog_, folder, request_.privacy),
                 Change::kMerged);
  }

  // `main` is what readers will get: the one addition, or the merged workload.
  std::optional<ImportResult> Store(Entry entry, const std::vector<const Source*>& additions,
                                    const Source& main, Change change) {
    std::vector<LocalFile> tables = RecordedTables(main.files.Files());
    if (tables.empty()) {
      tables = DerivedTables(
          OpenWorkload(catalog_, main.path, {.every_counter = true, .privacy = request_.privacy}),
          scratch_.Path() / "tables");
    }
    const bool is_merged = change == Change::kMerged;
    double total = BytesOf(tables) + (is_merged ? BytesOf(main.files.Files()) : 0);
    for (const Source* addition : additions) total += BytesOf(addition->files.Files());
    double done = 0;
    const Progress progress = [&](size_t bytes) {
      done += static_cast<double>(bytes);
      if (request_.progress) request_.progress(std::min(done / total, 1.0));
    };

    for (const Source* addition : additions)
      entry.recordings.push_back(StoreFiles(*addition, progress));
    if (is_merged) entry.merged = StoreFiles(main, progress);
    const TableOptions options{request_.kernel_name_depth, main.device.Fact("hbm_bw")};
    for (const LocalFile& table : tables) UploadTable(generation_, table, options, progress);
    entry.dispatches = main.dispatches;
    if (!generation_.Commit(entry)) return std::nullopt;
    return ImportResult{change, std::move(entry)};
  }

  StoredFiles StoreFiles(const Source& source, const Progress& progress) {
    StoredFiles stored = Upload(generation_, source.files.Files(), progress);
    if (stored.digest != source.digest) {
      throw Error("{} changed during the import; wait until its recording has ended",
                  source.path.string());
    }
    stored.folder = source.name;
    stored.selector = source.files.Selector();
    return stored;
  }

  mongo::Connection& connection_;
  const Catalog& catalog_;
  const ImportRequest& request_;
  std::optional<Entry> base_;
  Generation generation_;
  TemporaryFolder scratch_;
};

std::string GenerationOf(const std::optional<Entry>& entry) {
  return entry ? entry->generation : "none";
}

// An import that wins drops what the others have written so far, which they may meet as any error.
bool HasLostRace(mongo::Connection& connection, const std::string& database,
                 const std::optional<Entry>& base, const Attempt& attempt) {
  try {
    const std::string current = GenerationOf(FindEntry(connection, database));
    return current != GenerationOf(base) && current != attempt.GenerationId();
  } catch (const Error&) {
    return false;  // The first error is the one to report.
  }
}

// Each further round means that another import has succeeded, so this ends.
ImportResult ImportInTurn(mongo::Connection& connection, const Catalog& catalog,
                          const ImportRequest& request, const Source& source, const Label& label,
                          const std::string& database) {
  while (true) {
    const std::optional<Entry> base = FindEntry(connection, database);
    Attempt attempt(connection, catalog, request, database, base);
    try {
      if (std::optional<ImportResult> result = attempt.Run(source, label))
        return std::move(*result);
    } catch (const Error&) {
      if (!HasLostRace(connection, database, base, attempt)) throw;
      continue;
    }
    if (GenerationOf(FindEntry(connection, database)) == GenerationOf(base))
      throw Error("the registry refuses an entry for {}; import with another --name", database);
  }
}

}  // namespace

ImportResult Import(mongo::Connection& connection, const Catalog& catalog,
                    const ImportRequest& request) {
  std::vector<std::string> registered;
  for (const Entry& entry : ListEntries(connection)) registered.push_back(entry.name);
  RequireRegistryAccess(connection);
  const Source source(catalog, request.path, request.privacy);
  const Label label{mongo::AsUtf8(request.team),
                    mongo::AsUtf8(request.name.empty() ? source.name : request.name),
                    mongo::AsUtf8(SocOf(source.device))};
  const std::string database = DatabaseName(label, registered);
  RequireWriteAccess(connection, database);

  ImportResult result = ImportInTurn(connection, catalog, request, source, label, database);
  try {
    Settle(connection, result.entry);
  } catch (const Error& error) {
    throw Error(
        "{} is stored, but not yet its tables for dashboards: {}. Import it again to finish",
        database, error.what());
  }
  result.notes = source.losses;
  std::ranges::copy(source.files.Notes(), std::back_inserter(result.notes));
  return result;
}

}  // namespace ridge::team
