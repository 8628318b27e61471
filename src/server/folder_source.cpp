#include "server/folder_source.hpp"

#include <algorithm>
#include <chrono>
#include <span>
#include <utility>

#include "base/file.hpp"
#include "import/discovery.hpp"
#include "import/host_names.hpp"
#include "import/job.hpp"
#include "import/recording.hpp"
#include "server/http.hpp"
#include "store/build/limits.hpp"
#include "store/native/native.hpp"
#include "store/workload/harmless.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// `recordings` lie below `folder`, in order. The ranks of a job are one workload.
void GroupRanks(const fs::path& folder, std::span<const Recording> recordings,
                std::vector<fs::path>& workloads) {
  if (recordings.size() == 1) return workloads.push_back(recordings.front().path);
  const auto branch_of = [&](const Recording& recording) {
    return *recording.path.lexically_relative(folder).begin();
  };
  const bool forks_here = branch_of(recordings.front()) != branch_of(recordings.back());
  if (forks_here && JobOf(recordings)) return workloads.push_back(folder);
  while (!recordings.empty()) {
    const fs::path branch = branch_of(recordings.front());
    const auto end = std::ranges::find_if(
        recordings, [&](const Recording& other) { return branch_of(other) != branch; });
    if (branch == ".") {
      workloads.push_back(folder);
    } else {
      GroupRanks(folder / branch, {recordings.begin(), end}, workloads);
    }
    recordings = {end, recordings.end()};
  }
}

// A folder that holds none yet is no error: a run may be about to write one.
std::vector<fs::path> WorkloadsUnder(const fs::path& root) {
  std::vector<fs::path> workloads;
  try {
    GroupRanks(root, FindRecordings(root), workloads);
  } catch (const NoRecordingError&) {
    return {};
  }
  if (fs::is_directory(root)) {
    std::erase_if(workloads, [&](const fs::path& path) { return !IsInside(path, root); });
  }
  return workloads;
}

// The shortest end of the n-th root that tells it from the others.
fs::path NameOfRoot(const std::vector<fs::path>& roots, size_t n) {
  fs::path name = roots[n].filename();
  const auto is_namesake = [&](const fs::path& other) {
    return other != roots[n] && other.native().ends_with("/" + name.native());
  };
  for (fs::path rest = roots[n].parent_path();
       rest.has_relative_path() && std::ranges::any_of(roots, is_namesake);
       rest = rest.parent_path()) {
    name = rest.filename() / name;
  }
  return name;
}

// What reading the workload at `path` may touch. A file is read with those beside it, and a path
// that does not exist names one of the runs that share the pass folders beside it.
std::vector<fs::directory_entry> EntriesOf(const fs::path& path) {
  const int depth = fs::is_regular_file(path) ? 0 : limits::kSearchDepth;
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  fs::recursive_directory_iterator entry(fs::is_directory(path) ? path : path.parent_path(),
                                         fs::directory_options::follow_directory_symlink |
                                             fs::directory_options::skip_permission_denied,
                                         error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    if (entry.depth() == depth) entry.disable_recursion_pending();
    if (entry->is_regular_file(error)) entries.push_back(*entry);
    error.clear();
  }
  return entries;
}

std::string RevisionOf(const std::vector<fs::directory_entry>& files) {
  uint64_t bytes = 0;
  uint64_t times = 0;
  for (const fs::directory_entry& file : files) {
    std::error_code vanished;
    bytes += file.file_size(vanished);
    times += file.last_write_time(vanished).time_since_epoch().count();
  }
  return Format("{}-{}-{}", files.size(), bytes, times);
}

int64_t SavedAt(const fs::path& path) {
  std::error_code vanished;
  const auto time = fs::last_write_time(fs::exists(path) ? path : path.parent_path(), vanished);
  const auto since_1970 = std::chrono::file_clock::to_sys(time).time_since_epoch();
  return vanished ? 0 : std::chrono::duration_cast<std::chrono::seconds>(since_1970).count();
}

std::vector<fs::path> Canonical(std::vector<fs::path> paths) {
  for (fs::path& path : paths) path = fs::weakly_canonical(fs::absolute(path));
  return paths;
}

}  // namespace

FolderSource::FolderSource(std::vector<fs::path> roots, Privacy privacy)
    : roots_(Canonical(std::move(roots))), privacy_(privacy) {}

FolderSource::Places FolderSource::Search() {
  Places places;
  for (size_t root = 0; root < roots_.size(); ++root) {
    for (const fs::path& path : WorkloadsUnder(roots_[root])) {
      const fs::path below = path.lexically_relative(roots_[root]);
      const fs::path name = NameOfRoot(roots_, root);
      const bool is_root = below == "." || !fs::is_directory(roots_[root]);
      std::string id = is_root ? name : roots_.size() == 1 ? below : name / below;
      // Other tools name files and their folders by the host. Two hosts' ids must still differ.
      if (privacy_ == Privacy::kShared && !IsNativeWorkload(path)) {
        const std::string shared = WithoutHostsInPaths(id, HostsOf(Workload{.source = path}));
        const bool differs = std::exchange(id, shared) != shared;
        for (int n = 2; differs && places.contains(id); ++n) id = Format("{} ({})", shared, n);
      }
      places[id] = {path, root};
    }
  }
  const std::scoped_lock lock(mutex_);
  return known_ = std::move(places);
}

FolderSource::Place FolderSource::Find(const std::string& id) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = known_.find(id); known != known_.end()) return known->second;
  }
  const Places places = Search();
  if (const auto found = places.find(id); found != places.end()) return found->second;
  throw HttpError(Status::kNotFound, "there is no workload '{}'", id);
}

std::vector<WorkloadEntry> FolderSource::List() {
  std::vector<WorkloadEntry> entries;
  for (const auto& [id, place] : Search()) entries.push_back({id, SavedAt(place.path)});
  std::ranges::sort(entries, NaturalLess, &WorkloadEntry::id);
  return entries;
}

WorkloadFiles FolderSource::Locate(const std::string& id) {
  const Place place = Find(id);
  const fs::path& root = roots_[place.root];
  const std::vector<fs::directory_entry> files = EntriesOf(place.path);
  if (files.empty()) throw HttpError(Status::kNotFound, "the workload '{}' is gone", id);
  const fs::path boundary = fs::is_directory(root) ? root : root.parent_path();
  for (const fs::directory_entry& file : files) {
    if (IsInside(file, boundary)) continue;
    throw HttpError(Status::kForbidden, "{} is a link that leads out of the served folder",
                    file.path().lexically_relative(boundary).string());
  }
  return {place.path, RevisionOf(files)};
}

std::string FolderSource::OnlyIdUnder(size_t root) {
  std::vector<std::string> ids;
  for (const auto& [id, place] : Search()) {
    if (roots_[place.root] == roots_[root]) ids.push_back(id);
  }
  if (ids.empty()) FindRecordings(roots_[root]);
  return ids.size() == 1 ? ids.front() : "";
}

}  // namespace ridge
