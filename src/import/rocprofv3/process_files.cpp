#include "import/rocprofv3/process_files.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/recording.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

class FileSorter {
 public:
  // Returns whether the file is one of rocprofv3's.
  bool Take(const fs::path& file) {
    const fs::path plain = file.extension() == ".gz" ? file.stem() : file.filename();
    if (!CsvStem(file).empty()) return TakeCsv(file, plain.stem());
    try {
      if (plain.extension() == ".json" && IsRocprofv3Json(file))
        return Place(Owner(file, plain.stem(), "results").json, file);
      if (file.extension() == ".db" && IsRocpd(file))
        return Place(Owner(file, plain.stem(), "results").database, file);
    } catch (const Error&) {
      // Whoever is left with the file reports why it cannot be read.
    }
    return false;
  }

  std::vector<ProcessFiles> Processes() && {
    const auto has_dispatches = [](const ProcessFiles& process) {
      return &process.MainFile() != &process.csv.FileOfOtherEvents();
    };
    const bool any_has = std::ranges::any_of(processes_, has_dispatches);
    std::erase_if(processes_, [&](const ProcessFiles& process) {
      return any_has ? !has_dispatches(process) : process.MainFile().empty();
    });
    return std::move(processes_);
  }

 private:
  // A plain file sorts before its gzipped copy.
  static bool Place(fs::path& slot, const fs::path& file) {
    if (slot.empty()) slot = file;
    return true;
  }

  bool TakeCsv(const fs::path& file, const std::string& stem) {
    using Slot = fs::path ProcessCsvFiles::*;
    for (const auto& [kind, slot] :
         {std::pair<std::string_view, Slot>("counter_collection", &ProcessCsvFiles::counters),
          {"kernel_trace", &ProcessCsvFiles::kernel_trace},
          {"agent_info", &ProcessCsvFiles::agents},
          {"marker_api_trace", &ProcessCsvFiles::markers},
          {"memory_copy_trace", &ProcessCsvFiles::copies},
          {"memory_allocation_trace", &ProcessCsvFiles::allocations}}) {
      if (stem.ends_with(kind)) return Place(Owner(file, stem, kind).csv.*slot, file);
    }
    for (const std::string_view kind : {"pc_sampling_host_trap", "pc_sampling_stochastic"}) {
      if (stem.ends_with(kind)) return Owner(file, stem, kind).has_pc_samples = true;
    }
    for (const std::string_view kind : {"hip_api_trace", "hsa_api_trace", "rccl_api_trace"}) {
      if (stem.ends_with(kind))
        return Place(Owner(file, stem, kind).csv.api_traces.emplace_back(), file);
    }
    return false;
  }

  ProcessFiles& Owner(const fs::path& file, std::string prefix, std::string_view kind) {
    if (prefix.ends_with(kind)) prefix.resize(prefix.size() - kind.size());
    if (prefix.ends_with('_')) prefix.pop_back();
    const auto [entry, is_new] =
        index_.try_emplace({file.parent_path(), prefix}, processes_.size());
    if (is_new) processes_.push_back({file.parent_path(), prefix, ProcessCsvFiles()});
    return processes_[entry->second];
  }

  std::vector<ProcessFiles> processes_;
  std::map<std::pair<fs::path, std::string>, size_t> index_;
};

}  // namespace

const fs::path& ProcessFiles::MainFile() const {
  if (has_pc_samples && !json.empty()) return json;
  for (const fs::path* file : {&csv.counters, &database, &csv.kernel_trace, &json}) {
    if (!file->empty()) return *file;
  }
  return csv.FileOfOtherEvents();
}

bool ProcessFiles::HasCsv(const fs::path& file) const {
  return file == csv.counters || file == csv.kernel_trace || file == csv.agents ||
         file == csv.markers || file == csv.copies || file == csv.allocations ||
         std::ranges::count(csv.api_traces, file) > 0;
}

Contents ProcessFiles::GetContents() const {
  if (!csv.counters.empty()) return Contents::kCounters;
  const bool has_only_kernels = &MainFile() == &csv.kernel_trace && csv.FileOfOtherEvents().empty();
  return has_only_kernels ? Contents::kKernels : Contents::kPerhapsOtherEvents;
}

Run ProcessFiles::Read(ProcessRequest request) const {
  EventTarget& events = request.events;
  events.pid = static_cast<int32_t>(ParseInteger(prefix).value_or(0));
  const auto read = [&](const fs::path& form, const ProcessRequest& wanted) {
    if (&form == &database) return ReadRocpd(database, wanted);
    return &form == &json ? ReadRocprofv3Json(json, wanted) : ReadRocprofv3Csv(csv, wanted);
  };
  // The CSV form lacks the sizes of copies, so events come from another if there is one.
  const fs::path& fullest = !database.empty() ? database : !json.empty() ? json : MainFile();
  if (events.builder && &fullest != &MainFile()) {
    ProcessRequest only_events{fullest.filename(), {}, events};
    only_events.events.is_only_output = true;
    read(fullest, only_events);
    if (events.is_only_output) return {};
    events.builder = nullptr;
  }
  Run run = read(MainFile(), request);
  if (has_pc_samples && json.empty() && &MainFile() != &database) {
    run.workload.notes.push_back(
        {"pc_samples_in_csv",
         "PC samples are read from JSON only; record with --output-format json."});
  }
  return run;
}

std::vector<ProcessFiles> TakeProcessFiles(std::vector<fs::path>& files) {
  FileSorter sorter;
  std::erase_if(files, [&](const fs::path& file) { return sorter.Take(file); });
  return std::move(sorter).Processes();
}

}  // namespace ridge
