#include "import/discovery.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/amd/compute_workload.hpp"
#include "import/amd/launch_columns.hpp"
#include "import/amd/long_csv.hpp"
#include "import/file_kind.hpp"
#include "import/input_file.hpp"
#include "import/ncu/ncu_csv.hpp"
#include "import/ncu/ncu_files.hpp"
#include "import/nsys/nsys_files.hpp"
#include "import/rocprofv3/runs.hpp"
#include "import/rpd/rpd_reader.hpp"
#include "import/totals/totals_files.hpp"
#include "import/traces/torch_header.hpp"
#include "import/traces/viewer_files.hpp"
#include "import/xla/xplane_reader.hpp"
#include "store/build/limits.hpp"
#include "store/build/run_builder.hpp"
#include "store/native/native.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kKnownFormats =
    "Ridge reads its own workloads; those of rocprof-compute and Omniperf; the output of "
    "rocprofv3, rocprof, RPD, Nsight Systems, Nsight Compute, torch.profiler, JAX and Proton; and "
    "Perfetto and Chrome traces";

// How far into a file that nobody named the search looks for a header.
constexpr size_t kGlanceBytes = size_t{64} << 10;

struct Listing {
  std::vector<fs::path> files;
  std::vector<fs::path> folders;
};

// Hidden entries are left out: they are version control, or outputs still being written.
Listing List(const fs::path& folder, std::error_code& error) {
  Listing listing;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
       !error && entry != end; entry.increment(error)) {
    const fs::path name = entry->path().filename();
    std::error_code dangling;
    if (name.native().starts_with('.')) continue;
    if (entry->is_directory(dangling)) listing.folders.push_back(folder / name);
    if (entry->is_regular_file(dangling)) listing.files.push_back(folder / name);
  }
  std::ranges::sort(listing.files, NaturalLess);
  std::ranges::sort(listing.folders, NaturalLess);
  return listing;
}

Recording ComputeWorkload(const fs::path& folder, const std::vector<fs::path>& files) {
  return {folder, [=](const ImportOptions& options) {
            return ReadComputeWorkload(folder, files, options);
          }};
}

// rocprofv3's database or JSON, or any tool's table of launches. Throws Error, saying what is wrong
// with it, if it is none.
Recording TableRecording(const fs::path& path, size_t preamble_bytes) {
  ProcessFiles process;
  if (const bool is_rocpd = IsRocpd(path); is_rocpd || IsRocprofv3Json(path)) {
    (is_rocpd ? process.database : process.json) = path;
    return SingleProcessRecording(process);
  }
  const CsvFile file(path, {.preamble_bytes = preamble_bytes});
  if (IsNcuCsv(file.Header()))
    return {path, [=](const ImportOptions& options) { return ReadNcuCsv(path, options); }};
  FindLaunchColumns(file);
  if (!file.Header().Has("agentid")) {
    return {path, [=](const ImportOptions& options) { return ReadLoneAmdCsv(path, options); }};
  }
  (IsLongForm(file.Header()) ? process.csv.counters : process.csv.kernel_trace) = path;
  return SingleProcessRecording(process);
}

std::optional<Recording> GlancedTableRecording(const fs::path& path) {
  if (std::optional<Recording> other = NsightSystemsRecording(path)) return other;
  if (std::optional<Recording> other = RpdRecording(path)) return other;
  if (TotalsRecording(path)) return std::nullopt;
  return TableRecording(path, kGlanceBytes);
}

// The formats that a file's contents tell, whatever its name. A search opens only the files with
// one of the extensions, and takes the lowest `order` that it finds: beside a recording, a file of
// a higher order is mostly another form of it, an export or a summary.
struct FileFormat {
  std::optional<Recording> (*recognize)(const fs::path&);
  int order;
  std::vector<std::string_view> extensions;
};

const std::vector<FileFormat>& FileFormats() {
  static const std::vector<FileFormat> kFormats{
      {NcuReportRecording, 3, {".ncu-rep", ".ncu-repz", ".nsight-cuprof-report"}},
      {NsightSystemsRecording, 3, {".sqlite", ".sqlite3", ".nsys-rep", ".qdrep"}},
      {RpdRecording, 3, {".rpd"}},
      {TotalsRecording, 4, {".hatchet", ".csv", ".tsv", ".db"}},
      {ViewerFileRecording, 1, {".json", ".pftrace", ".perfetto-trace"}},
      {XPlaneRecording, 2, {".pb"}},
      {NcuTextRecording, 5, {".txt", ".log", ".out"}},
  };
  return kFormats;
}

std::string PlainExtension(const fs::path& file) {
  return ToLower((file.extension() == ".gz" ? file.stem() : file).extension().string());
}

// Whether a tool has left the same recording beside it in a form that has more or needs less.
bool HasBetterForm(const fs::path& file) {
  struct Forms {
    std::string_view worse, better;
    std::optional<Recording> (*recognize)(const fs::path&);
  };
  const std::string& name = file.native();
  return std::ranges::any_of(
      std::to_array<Forms>({{".nsys-rep", ".sqlite", NsightSystemsRecording},
                            {".qdrep", ".sqlite", NsightSystemsRecording},
                            {".trace.json.gz", ".xplane.pb", XPlaneRecording},
                            {".trace.json", ".xplane.pb", XPlaneRecording},
                            {"cuda_gpu_sum.csv", "cuda_gpu_kern_sum.csv", TotalsRecording},
                            {"gpusum.csv", "gpukernsum.csv", TotalsRecording}}),
      [&](const Forms& forms) {
        if (!name.ends_with(forms.worse)) return false;
        const fs::path better =
            name.substr(0, name.size() - forms.worse.size()).append(forms.better);
        return fs::is_regular_file(better) && forms.recognize(better);
      });
}

Recording LoneFileRecording(const fs::path& path) {
  // Such a report may be compressed with Zstandard.
  if (const std::optional<std::string> kind = WhatItPlainlyIs(path);
      kind && !NcuReportRecording(path))
    throw NoTableError("{}", *kind);
  if (!IsRocpd(path) && !IsRocprofv3Json(path)) {
    for (const FileFormat& format : FileFormats()) {
      if (std::optional<Recording> recording = format.recognize(path)) return std::move(*recording);
    }
  }
  try {
    return TableRecording(path, limits::kPreambleBytes);
  } catch (const Error&) {
    if (const std::optional<std::string> kind = WhatItSeemsToBe(path))
      throw NoTableError("{}", *kind);
    throw;
  }
}

class FolderSearch {
 public:
  explicit FolderSearch(fs::path root) : root_(std::move(root)) { Visit(root_, 0); }

  std::vector<Recording> Recordings() && {
    std::ranges::move(GroupRocprofv3Runs(TakeProcessFiles(loose_files_)),
                      std::back_inserter(found_));
    Glance({GlancedTableRecording, 0, {".csv", ".tsv", ".db"}});
    const int last_order = std::ranges::max(FileFormats(), {}, &FileFormat::order).order;
    int order = 0;
    while (found_.empty() && ++order <= last_order) {
      for (const FileFormat& format : FileFormats()) {
        if (format.order == order) Glance(format);
      }
    }
    if (found_.empty()) {
      throw NoRecordingError("{} holds no recording{}. {}", root_.string(),
                             first_refusal_.empty() ? "" : ": " + first_refusal_, kKnownFormats);
    }
    std::ranges::sort(found_, NaturalLess, &Recording::path);
    if (order > 0) NotePassedOver(order);
    return std::move(found_);
  }

 private:
  void Visit(const fs::path& folder, int depth) {
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (!visited_.insert(real).second) return;
    if (IsNativeWorkload(folder)) {
      found_.push_back({folder, std::bind_front(ImportNativeWorkload, folder)});
      return;
    }
    const Listing listing = List(folder, error);
    if (error && depth == 0) throw Error("cannot read {}: {}", folder.string(), error.message());
    entries_ += listing.files.size() + listing.folders.size();
    if (entries_ > limits::kSearchEntries) {
      throw Error("{} has more than {} files to search; name the recording's own folder",
                  root_.string(), limits::kSearchEntries);
    }
    if (IsComputeWorkload(listing.files)) {
      found_.push_back(ComputeWorkload(folder, listing.files));
      return;
    }
    loose_files_.insert(loose_files_.end(), listing.files.begin(), listing.files.end());
    if (depth == limits::kSearchDepth) return;
    for (const fs::path& child : listing.folders) Visit(child, depth + 1);
  }

  void Glance(const FileFormat& format) {
    for (const fs::path& file : loose_files_) {
      if (std::ranges::count(format.extensions, PlainExtension(file)) == 0) continue;
      try {
        if (HasBetterForm(file)) continue;
        if (std::optional<Recording> recording = format.recognize(file))
          found_.push_back(std::move(*recording));
      } catch (const Error& error) {
        if (first_refusal_.empty()) first_refusal_ = WhatItSeemsToBe(file).value_or(error.what());
      }
    }
  }

  // An unrelated recording of a later order would otherwise be missed.
  void NotePassedOver(int order) {
    constexpr int kLastOrderOfRecordings = 3;
    std::vector<Recording> chosen = std::exchange(found_, {});
    for (const FileFormat& format : FileFormats()) {
      if (format.order > order && format.order <= kLastOrderOfRecordings) Glance(format);
    }
    if (!found_.empty()) {
      chosen[0].notes.push_back(
          {"other_recordings",
           Format("The folder also has {} of another kind, such as a {} file. Give -p that file to "
                  "open it.",
                  Count(found_.size(), "recording"), PlainExtension(found_[0].path))});
    }
    found_ = std::move(chosen);
  }

  fs::path root_;
  std::set<fs::path> visited_;
  size_t entries_ = 0;
  std::vector<fs::path> loose_files_;
  std::vector<Recording> found_;
  std::string first_refusal_;
};

Recording RecordingOfFile(const fs::path& path) {
  CheckedFileSize(path);
  std::error_code unlistable;
  std::vector<fs::path> siblings = List(path.parent_path(), unlistable).files;
  if (CsvStem(path) == "pmc_perf" || CsvStem(path) == "sysinfo") {
    return ComputeWorkload(path.has_parent_path() ? path.parent_path() : ".", siblings);
  }
  std::erase_if(siblings, [](const fs::path& file) { return CsvStem(file).empty(); });
  for (const ProcessFiles& process : TakeProcessFiles(siblings)) {
    if (process.HasCsv(path)) return SingleProcessRecording(process);
  }
  try {
    return LoneFileRecording(path);
  } catch (const NoTableError& error) {
    throw Error("{}. {}", error.what(), kKnownFormats);
  }
}

}  // namespace

std::optional<Recording> ViewerFileRecording(const fs::path& path) {
  constexpr size_t kMostBeforeEvents = size_t{4} << 20;
  if (IsChromeTrace(path, kMostBeforeEvents)) {
    return Recording{.path = path,
                     .read_with_events =
                         [=](const ImportOptions&, const EventTarget& events) {
                           return ReadChromeTrace(path, *events.builder, events.rank);
                         },
                     .job_clues = std::bind_front(TorchJobClues, path)};
  }
  if (!IsPerfettoTrace(path)) return std::nullopt;
  return Recording{path, {}, [=](const ImportOptions&, const EventTarget& events) {
                     ReadPerfettoTrace(path, *events.builder, events.rank);
                     return Workload();
                   }};
}

std::vector<Recording> FindRecordings(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) return FolderSearch(path).Recordings();
  // Of several runs that share their pass folders, FOLDER/PREFIX names one.
  const fs::path parent = path.has_parent_path() ? path.parent_path() : ".";
  if (!fs::exists(path, error) &&
      (fs::exists(parent / "pmc_1", error) || fs::exists(parent / "pass_1", error))) {
    for (const Recording& recording : FolderSearch(parent).Recordings()) {
      if (recording.path == parent / path.filename()) return {recording};
    }
  }
  return {RecordingOfFile(path)};
}

}  // namespace ridge
