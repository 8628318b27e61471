#include "import/amd/compute_workload.hpp"

#include <algorithm>
#include <set>

#include <yaml-cpp/yaml.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "import/amd/counter_names.hpp"
#include "import/amd/long_csv.hpp"
#include "import/amd/native_tool_csv.hpp"
#include "import/amd/pc_sampling_run.hpp"
#include "import/amd/roofline_csv.hpp"
#include "import/amd/rotated_wide.hpp"
#include "import/amd/sysinfo.hpp"
#include "import/amd/wide_csv.hpp"
#include "import/amd/wide_layout.hpp"
#include "import/recording.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// The options of `rocprof-compute profile` that bear on reading what it recorded.
struct ProfilingConfig {
  std::vector<std::string> blocks;  // The `-b` tokens.
  MatchBy join_by = MatchBy::kKernelAndShape;
  bool multiplexed = false;
  bool ids_from_one = false;  // Recorded by 3.10 or later.
};

// A list of tokens or, in 3.2, a map from each token to its kind. Hardware blocks limited what was
// collected there, but not the report.
std::vector<std::string> Blocks(const YAML::Node& filter) {
  std::vector<std::string> blocks;
  for (const auto& entry : filter) {
    if (filter.IsSequence()) {
      blocks.push_back(entry.as<std::string>());
    } else if (entry.second.as<std::string>() == "metric_id") {
      blocks.push_back(entry.first.as<std::string>());
    }
  }
  return blocks;
}

// The defaults if there is no such file, as before 3.2, or, with a note, if it is damaged.
ProfilingConfig ReadProfilingConfig(const fs::path& path, std::vector<Note>& notes) {
  constexpr size_t kLargestConfig = size_t{1} << 20;
  if (!fs::is_regular_file(path)) return {};
  try {
    const YAML::Node options = YAML::Load(ReadSmallFile(path, kLargestConfig));
    const YAML::Node multiplexing = options["iteration_multiplexing"];
    return {.blocks = Blocks(options["filter_blocks"]),
            .join_by = options["join_type"].as<std::string>("") == "kernel"
                           ? MatchBy::kKernel
                           : MatchBy::kKernelAndShape,
            .multiplexed = multiplexing && multiplexing.IsScalar() && multiplexing.as<bool>(true),
            .ids_from_one = options["kernel_iteration_range"].IsDefined()};
  } catch (const std::runtime_error& error) {
    notes.push_back({"unreadable_file",
                     Format("{} was set aside: {}.", path.filename().string(), error.what())});
    return {};
  }
}

// A workload's tables, by their part in it.
struct Tables {
  explicit Tables(std::span<const fs::path> files) {
    std::set<std::string> seen;  // A file may be there both plain and gzipped.
    for (const fs::path& file : files) {
      const std::string stem = CsvStem(file);
      if (!seen.insert(stem).second) continue;
      if (stem == "pmc_perf") joined = file;
      if (stem.starts_with("pmc_perf_") || std::ranges::count(kLevelCounters, stem) > 0)
        unjoined.push_back(file);
      if (stem.starts_with("results_")) results.push_back(file);
      if (stem.starts_with("counters_")) native_tool.push_back(file);
      has_symbols |= stem.starts_with("kernel_symbols_");
    }
  }

  [[nodiscard]] bool Empty() const {
    return joined.empty() && unjoined.empty() && results.empty() && native_tool.empty();
  }

  fs::path joined;
  std::vector<fs::path> unjoined, results, native_tool;
  bool has_symbols = false;
};

// False if it is wide or unusable.
bool IsLongTable(const fs::path& path) {
  try {
    return IsLongForm(CsvFile(path).Header());
  } catch (const NoTableError&) {
    return false;
  }
}

// rocprof-compute shows long-form dispatches under their place in launch order, and GPUs under
// their place among `gpus` or, if that is empty, among those that ran a kernel.
void Renumber(Workload& workload, bool from_one, const std::vector<int32_t>& gpus = {}) {
  std::set<int32_t> known(gpus.begin(), gpus.end());
  for (const Dispatch& dispatch : workload.dispatches) known.insert(dispatch.gpu_id);
  const std::vector<int32_t> ordered(known.begin(), known.end());
  int64_t id = from_one ? 1 : 0;
  for (Dispatch& dispatch : workload.dispatches) {
    dispatch.id = id++;
    dispatch.gpu_id =
        static_cast<int32_t>(std::ranges::lower_bound(ordered, dispatch.gpu_id) - ordered.begin());
  }
}

RunBuilder::Runs RunsInFile(const ProfilingConfig& config) {
  return config.multiplexed ? RunBuilder::Runs::kOne : RunBuilder::Runs::kPerhapsSeveral;
}

Workload ReadLongTables(const std::vector<fs::path>& files, const CounterFilter& wanted,
                        const ProfilingConfig& config) {
  // Multiplexed files are all from one run.
  const size_t files_per_run = config.multiplexed ? files.size() : 1;
  std::vector<Run> runs;
  for (size_t first = 0; first < files.size(); first += files_per_run) {
    RunBuilder builder = AmdRunBuilder(files[first].filename(), wanted);
    for (const fs::path& path : std::span(files).subspan(first, files_per_run)) {
      ReadIfUsable(path, {}, builder.Notes(), [&](CsvFile& file) { ReadLongCsv(file, builder); });
    }
    std::ranges::move(std::move(builder).Finish(RunsInFile(config)), std::back_inserter(runs));
  }
  Workload workload = JoinRuns(std::move(runs), Duration::kMedianOfCounterRows, config.join_by);
  Renumber(workload, config.ids_from_one);
  return workload;
}

Workload ReadWideTables(const fs::path& folder, const Tables& tables, const CounterFilter& wanted,
                        MatchBy by) {
  if (!tables.joined.empty()) {
    CsvFile file(tables.joined);
    return ReadJoinedWideLayout(file, wanted, by);
  }
  if (tables.unjoined.empty() && tables.results.empty()) {
    throw Error(
        "{} has no counter files (pmc_perf.csv or results_*.csv): the profile failed or was "
        "interrupted. Look at its log.txt, then profile again",
        folder.string());
  }
  return ReadUnjoinedWideLayout(tables.unjoined.empty() ? tables.results : tables.unjoined, wanted,
                                by);
}

// Long passes come first: a pmc_perf.csv beside them was made by `analyze`, with the gaps of
// multiplexed data filled in.
Workload ReadTables(const fs::path& folder, const Tables& tables, const CounterFilter& wanted,
                    ProfilingConfig config) {
  config.ids_from_one |= tables.has_symbols;
  if (std::ranges::any_of(tables.results, IsLongTable)) {
    Workload workload = ReadLongTables(tables.results, wanted, config);
    if (!workload.dispatches.empty() || tables.native_tool.empty()) return workload;
  }
  if (tables.has_symbols && !tables.native_tool.empty()) {
    Workload workload =
        JoinRuns(ReadNativeToolPasses(tables.native_tool, wanted, RunsInFile(config)),
                 Duration::kMedianOfCounterRows);
    Renumber(workload, true, ReadGpuNodes(tables.native_tool[0]));
    return workload;
  }
  if (!tables.joined.empty() && IsLongTable(tables.joined))
    return ReadLongTables({tables.joined}, wanted, config);
  Workload workload = ReadWideTables(folder, tables, WithRotationColumns(wanted), config.join_by);
  AdoptEstimatedDurations(workload);
  if (config.multiplexed) SeparateRotatedPasses(workload);
  return workload;
}

// From 3.7 there is only the path, which ends in the GPU model or the rank.
std::string RecordedName(const Device& device) {
  if (const std::string* name = device.Find("workload_name"); name && !name->empty()) return *name;
  const std::string* recorded = device.Find("workload_path");
  if (!recorded) return {};
  const fs::path path(*recorded);
  const bool has_level = EqualsIgnoringCase(path.filename().string(), device.model) ||
                         ParseInteger(path.filename().string());
  return (has_level ? path.parent_path() : path).filename();
}

}  // namespace

bool IsComputeWorkload(std::span<const fs::path> files) {
  return std::ranges::any_of(files, [](const fs::path& file) {
    const std::string stem = CsvStem(file);
    return stem == "sysinfo" || stem.starts_with("pmc_perf") ||
           stem.starts_with("results_pmc_perf");
  });
}

Workload ReadComputeWorkload(const fs::path& folder, std::span<const fs::path> files,
                             const ImportOptions& options) {
  std::vector<Note> notes;
  const std::vector<Device> devices = {ReadSysinfo(TablePath(folder / "sysinfo.csv"), notes)};
  const ProfilingConfig config = ReadProfilingConfig(folder / "profiling_config.yaml", notes);
  const Tables tables(files);
  Workload workload;
  if (!tables.Empty() || std::ranges::none_of(files, IsPcSamplingFile)) {
    workload = ReadTables(folder, tables, WantedCounters(options, devices), config);
  }
  AddPcSamplingRun(files, workload);
  workload.name = RecordedName(devices[0]);
  workload.devices = devices;
  workload.profiled_blocks = config.blocks;
  ReadRooflineCsv(folder, workload);
  workload.notes.insert(workload.notes.begin(), notes.begin(), notes.end());
  return workload;
}

Workload ReadLoneAmdCsv(const fs::path& path, const ImportOptions& options) {
  std::vector<Note> notes;
  const fs::path sysinfo = TablePath(path.parent_path() / "sysinfo.csv");
  const std::vector<Device> devices = {fs::exists(sysinfo) ? ReadSysinfo(sysinfo, notes)
                                                           : Device::Through(GpuApi::kRocm)};
  const CounterFilter wanted = WantedCounters(options, devices);
  CsvFile file(path);
  Workload workload = IsLongForm(file.Header()) ? ReadLongTables({path}, wanted, {})
                                                : ReadWideCsv(file, FindLaunchColumns(file),
                                                              FindWideCounters(file, wanted));
  workload.name.clear();
  workload.devices = devices;
  workload.notes.insert(workload.notes.begin(), notes.begin(), notes.end());
  return workload;
}

}  // namespace ridge
