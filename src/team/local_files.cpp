#include "team/local_files.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "import/discovery.hpp"
#include "import/limits.hpp"
#include "import/native/native.hpp"
#include "import/recording.hpp"
#include "import/rocprofv3/process_readers.hpp"
#include "team/mongo/document.hpp"
#include "team/scrub.hpp"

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

std::string Abridged(std::vector<std::string> names) {
  constexpr size_t kMostShown = 5;
  if (const size_t count = names.size(); count > kMostShown) {
    names.resize(kMostShown);
    names.push_back(Format("and {} more", count - kMostShown));
  }
  return Join(names, ", ");
}

}  // namespace

LocalFiles::LocalFiles(const fs::path& path) {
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
      Add(root, name);
    } else {
      left_out.push_back(name);
    }
  }
  if (!left_out.empty()) {
    notes_.push_back({"files_left_out", Format("Logs and files that no profiler wrote may hold "
                                               "secrets, and are not stored: {}.",
                                               Abridged(left_out))});
  }
}

void LocalFiles::Add(const fs::path& root, const std::string& name) {
  const fs::path file = root / name;
  if (mongo::AsUtf8(name) != name)
    throw Error("the name of {} is not UTF-8; rename it", file.string());
  const fs::path copy = copies_.Path() / std::to_string(files_.size());
  const bool is_masked = CopyWithoutSecrets(file, copy);
  files_.push_back({name, is_masked ? copy : file});
  bytes_ += static_cast<int64_t>(fs::file_size(files_.back().path));
  if (is_masked && std::ranges::count(notes_, "secrets_masked", &Note::code) == 0) {
    notes_.push_back({"secrets_masked",
                      "The stored copy has no environment, and the command "
                      "line's passwords and tokens are masked in it."});
  }
}

}  // namespace ridge::team
