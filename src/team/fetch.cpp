#include "team/fetch.hpp"

#include <algorithm>
#include <exception>
#include <functional>

#include "team/old_import.hpp"
#include "team/raw_files.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

// Has `read` fill `folder`, until the entry that it read is still the current one afterwards.
void ReadOneGeneration(mongo::Connection& connection, Entry entry, const fs::path& folder,
                       const std::function<void(const Entry&)>& read) {
  while (true) {
    entry.RequireKnownLayout();
    std::exception_ptr failure;
    try {
      read(entry);
      if (!entry.IsFromOldTool()) return;  // The digests have shown it to be whole.
    } catch (const Error&) {
      failure = std::current_exception();
    }
    const std::optional<Entry> current = FindEntry(connection, entry.name);
    if (!current) throw Error("{} was removed while it was being read", entry.name);
    if (current->generation == entry.generation) {
      if (failure) std::rethrow_exception(failure);
      return;
    }
    entry = *current;
    fs::remove_all(folder);
  }
}

const StoredFiles& MainFiles(const Entry& entry) {
  if (entry.recordings.empty())
    throw Error("the entry of {} names no files; import it again with --overwrite", entry.name);
  return entry.merged ? *entry.merged : entry.recordings.front();
}

fs::path Selected(const fs::path& folder, const std::string& selector) {
  return selector.empty() ? folder : PathBelow(folder, selector);
}

// For files that were stored with it.
void LeaveOutPrivate(const fs::path& folder, const std::string& selector,
                     std::vector<Note>& notes) {
  const LocalFiles files(Selected(folder, selector), Privacy::kShared);
  for (size_t i = 0; i < files.Files().size(); ++i) {
    const LocalFile& original = files.Originals()[i];
    const LocalFile& shared = files.Files()[i];
    if (shared.path != original.path)
      fs::copy_file(shared.path, original.path, fs::copy_options::overwrite_existing);
    if (shared.name == original.name) continue;
    fs::create_directories((folder / shared.name).parent_path());
    fs::rename(original.path, folder / shared.name);
    std::error_code has_more;
    fs::remove(original.path.parent_path(), has_more);
  }
  std::ranges::copy_if(files.Notes(), std::back_inserter(notes),
                       [](const Note& note) { return note.code == "private_left_out"; });
}

}  // namespace

fs::path FetchRecording(mongo::Connection& connection, const std::string& database,
                        const StoredFiles& stored, const fs::path& parent) {
  const fs::path folder = parent / FileName(stored.folder);
  Download(connection, database, stored, folder);
  return Selected(folder, stored.selector);
}

LocalCopy::LocalCopy(mongo::Connection& connection, const Entry& entry, std::string_view shown_as) {
  const fs::path folder = scratch_.Path() / FileName(shown_as);
  ReadOneGeneration(connection, entry, folder, [&](const Entry& current) {
    notes_.clear();
    if (current.IsFromOldTool()) {
      notes_ = RebuildOldImport(connection, current.name, path_ = folder);
    } else {
      path_ = FetchRecording(connection, current.name, MainFiles(current), folder);
    }
  });
}

std::vector<Note> Export(mongo::Connection& connection, const Entry& entry, const fs::path& folder,
                         Privacy privacy) {
  std::vector<Note> notes;
  const auto download = [&](const Entry& current, const StoredFiles& stored,
                            const fs::path& place) {
    Download(connection, current.name, stored, place);
    if (privacy == Privacy::kShared) LeaveOutPrivate(place, stored.selector, notes);
  };
  ReadOneGeneration(connection, entry, folder, [&](const Entry& current) {
    notes.clear();
    if (current.IsFromOldTool()) {
      notes = RebuildOldImport(connection, current.name, folder);
      if (privacy == Privacy::kShared) LeaveOutPrivate(folder, "", notes);
      return;
    }
    download(current, MainFiles(current), folder);
    for (size_t i = 0; current.merged && i < current.recordings.size(); ++i) {
      download(current, current.recordings[i], folder / "recordings" / std::to_string(i + 1));
    }
  });
  return notes;
}

}  // namespace ridge::team
