#include "team/local_files.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "import/discovery.hpp"
#include "import/host_names.hpp"
#include "import/nsys/nsys_files.hpp"
#include "import/recording.hpp"
#include "import/rocprofv3/process_readers.hpp"
#include "store/build/limits.hpp"
#include "store/native/native.hpp"
#include "store/workload/harmless.hpp"
#include "team/mongo/document.hpp"
#include "team/scrub/scrub.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

// The files below `root`, as the importers see them: through links, and without hidden ones.
std::vector<std::string> NamesBelow(const fs::path& root, bool with_subfolders) {
  std::vector<std::string> names;
  std::set<fs::path> visited = {fs::canonical(root)};
  fs::recursive_directory_iterator entry(root, fs::directory_options::follow_directory_symlink);
  for (std::error_code dangling; entry != end(entry); ++entry) {
    const bool is_hidden = entry->path().filename().native().starts_with('.');
    if (entry->is_directory(dangling) &&
        (is_hidden || !with_subfolders || !visited.insert(fs::canonical(*entry)).second)) {
      entry.disable_recursion_pending();
    }
    if (!is_hidden && entry->is_regular_file(dangling))
      names.push_back(entry->path().lexically_relative(root));
    if (names.size() + visited.size() > limits::kSearchEntries) {
      throw Error("{} has more than the limit of {} files", root.string(), limits::kSearchEntries);
    }
  }
  std::ranges::sort(names);
  return names;
}

// What the names of one run's files start with: "41_" for rocprofv3's 41_kernel_trace.csv.
std::string RunPrefix(const std::string& file_name) {
  for (const char* kind :
       {"counter_collection.", "kernel_trace.", "results.", "hip_api_trace.", "hsa_api_trace.",
        "marker_api_trace.", "rccl_api_trace.", "memory_copy_trace.", "memory_allocation_trace."}) {
    if (const size_t at = file_name.rfind(kind); at != std::string::npos)
      return file_name.substr(0, at);
  }
  return file_name;
}

// rocprof-compute's log holds the program's output and, under -V, its whole environment.
bool IsLog(const fs::path& file) {
  return file.filename() == "log.txt" || file.extension() == ".log";
}

// Other tools write among the user's own files, such as job scripts, which may hold secrets.
// Notes in Markdown are taken to be meant for the team.
bool IsProfilerOutput(const fs::path& file) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".tsv", ".md", ".pftrace", ".html", ".pdf", ".png", ".svg", ".hsaco", ".cubin"});
  return !CsvStem(file).empty() || std::ranges::count(kExtensions, file.extension().native()) > 0 ||
         file.filename() == "profiling_config.yaml" || file.parent_path().filename() == "perfmon" ||
         file.filename().native().find("_code_object_id_") != std::string::npos ||
         ((file.extension() == ".json" || file.stem().extension() == ".json") &&
          IsRocprofv3Json(file)) ||
         (file.extension() == ".db" && IsRocpd(file));
}

bool IsInNativeWorkload(const fs::path& root, fs::path name) {
  while (!name.empty()) {
    name = name.parent_path();
    if (IsNativeWorkload(root / name)) return true;
  }
  return false;
}

// torch.profiler and JAX start a file's name with the host's, and nsys puts it wherever %h stood.
std::string FileNameWithoutHost(const fs::path& file) {
  std::string name = file.filename();
  std::vector<std::string> hosts;
  const bool is_export = IsNsysExport(file);
  if (is_export || name.find(".json") != name.npos || name.find(".xplane.pb") != name.npos)
    AddHostsNamedBy(file, hosts);
  std::ranges::sort(hosts, std::greater());  // A name with its domain first.
  if (is_export) return WithoutHostsInPaths(name, hosts);
  for (const std::string& host : hosts) {
    if (name.starts_with(host + '_') || name.starts_with(host + '.'))
      return std::string(kSomeHost) + name.substr(host.size());
  }
  return name;
}

std::string Abridged(std::vector<std::string> names) {
  constexpr size_t kMostShown = 5;
  if (const size_t count = names.size(); count > kMostShown) {
    names.resize(kMostShown);
    names.push_back(Format("and {} more", count - kMostShown));
  }
  return Join(names, ", ");
}

}  // namespace

LocalFiles::LocalFiles(const fs::path& path, Privacy privacy) {
  const fs::path input = fs::absolute(path);
  std::set<fs::path> recordings;
  for (const Recording& recording : FindRecordings(input)) recordings.insert(recording.path);
  // It is a folder, one file of a run, or a prefix that names a run among those beside it.
  const fs::path source = recordings.size() == 1 ? *recordings.begin() : input;
  const bool is_folder = fs::is_directory(source);
  const bool is_file = fs::is_regular_file(source);
  fs::path root = is_folder ? source : source.parent_path();
  if (fs::is_directory(input) && IsInside(input, root)) root = input;
  if (!is_folder && !(is_file && fs::is_directory(input))) selector_ = source.filename();

  const std::string prefix = is_file ? RunPrefix(source.filename()) : "";
  std::vector<std::string> left_out;
  for (const std::string& name : NamesBelow(root, !is_file)) {
    if (!name.starts_with(prefix) && name != "sysinfo.csv") continue;
    if (recordings.contains(root / name) ||
        (!IsLog(name) && (IsInNativeWorkload(root, name) || IsProfilerOutput(root / name)))) {
      if (mongo::AsUtf8(name) != name)
        throw Error("the name of {} is not UTF-8; rename it", (root / name).string());
      originals_.push_back({name, root / name});
    } else {
      left_out.push_back(name);
    }
  }
  Scrub(recordings, privacy);
  if (privacy == Privacy::kShared) RenameHosts();
  if (!left_out.empty()) {
    notes_.push_back({"files_left_out", Format("Logs and files that no profiler wrote may hold "
                                               "secrets, and are not stored: {}.",
                                               Abridged(left_out))});
  }
}

void LocalFiles::Scrub(const std::set<fs::path>& recordings, Privacy privacy) {
  Scrubber scrubber(privacy);
  for (const LocalFile& file : originals_) scrubber.Learn(file.path);
  std::vector<std::string> changed;
  for (const auto& [name, file] : originals_) {
    const fs::path copy = copies_.Path() / std::to_string(files_.size());
    const bool differs = scrubber.Copy(file, copy, recordings.contains(file));
    if (differs) changed.push_back(name);
    files_.push_back({name, differs ? copy : file});
  }
  if (changed.empty()) return;
  notes_.push_back(
      {"private_left_out",
       Format("{} left out of {}.",
              privacy == Privacy::kShared
                  ? "Without --with-private, whatever may be a command line or a host name is"
                  : "The environment is",
              Abridged(changed))});
}

void LocalFiles::RenameHosts() {
  std::map<fs::path, std::string> folders;  // The new name of each that is called after a host.
  for (const LocalFile& file : originals_) {
    const fs::path name = file.name;
    if (MayBeInFolderOfHost(name))
      folders.try_emplace(name.parent_path().filename(), Format("host-{}", folders.size() + 1));
  }
  for (size_t i = 0; i < files_.size(); ++i) {
    fs::path name;
    for (const fs::path& folder : fs::path(files_[i].name).parent_path())
      name /= folders.contains(folder) ? fs::path(folders[folder]) : folder;
    name /= FileNameWithoutHost(originals_[i].path);
    if (selector_ == files_[i].name) selector_ = name;
    files_[i].name = name;
  }
}

}  // namespace ridge::team
