#include "import/amd/analysis_database.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/amd/sysinfo.hpp"
#include "import/input_file.hpp"
#include "import/read_only_database.hpp"
#include "select/kernel_name.hpp"
#include "select/kernel_symbol.hpp"
#include "store/build/launch.hpp"

namespace ridge {
namespace {

class AnalysisReader {
 public:
  explicit AnalysisReader(const std::filesystem::path& path) : path_(path), database_(path) {}

  Workload Read() && {
    ChooseWorkload();
    ReadDevice();
    ReadDispatches();
    if (workload_.dispatches.empty())
      throw Error("{} is an analysis by rocprof-compute with no dispatch in it", path_.string());
    workload_.notes.push_back({"no_counters",
                               "rocprof-compute's analysis database has no counters, so there are "
                               "only times. For metrics "
                               "and findings, give the workload's folder." +
                                   ItsOwnFigures()});
    return std::move(workload_);
  }

 private:
  bool Has(std::string_view table, std::string_view column) {
    return std::ranges::count(database_.Columns(table), column) > 0;
  }

  void ChooseWorkload() {
    size_t count = 0;
    database_.ForEachRow("SELECT workload_id, name FROM compute_workload ORDER BY workload_id",
                         [&](const SqlRow& row) {
                           if (count++ > 0) return;
                           id_ = row.Integer(0).value_or(0);
                           workload_.name = row.Text(1);
                         });
    if (count < 2) return;
    workload_.notes.push_back(
        {"other_runs", Format("The database has {} workloads, and this is the first. To compare "
                              "them, give each one's folder its own -p.",
                              count)});
  }

  void ReadDevice() {
    Device& device = workload_.devices.emplace_back();
    if (Has("compute_workload", "sys_info_extdata")) {
      database_.ForEachRow(
          Format("SELECT key, value FROM compute_workload, json_each(sys_info_extdata) WHERE "
                 "workload_id = {} AND json_valid(sys_info_extdata) AND atom NOT NULL LIMIT 1000",
                 id_),
          [&](const SqlRow& row) {
            device.Set(SysinfoProperty(row.Text(0)), std::string(row.Text(1)));
          });
    }
    NameFromProperties(device);
  }

  // The first schema has no table of kernels, and no timestamps.
  void ReadDispatches() {
    const bool has_timestamps = Has("compute_dispatch", "end_timestamp");
    const std::string query = Format(
        "SELECT kernel_name, dispatch_id, gpu_id, {} FROM compute_dispatch {} WHERE "
        "workload_id = {} ORDER BY dispatch_id",
        has_timestamps ? "start_timestamp, end_timestamp" : "duration",
        Has("compute_dispatch", "kernel_uuid") ? "JOIN compute_kernel USING (kernel_uuid)" : "",
        id_);
    Interner interner(workload_);
    Damage damage;
    database_.ForEachRow(query, [&](const SqlRow& row) {
      if (row.Text(0).empty() || !row.Integer(1)) return damage.Add(Flaw::kMalformedRow);
      Launch launch{.kernel = std::string(row.Text(0)),
                    .id = row.Integer(1).value_or(0),
                    .gpu_id = static_cast<int32_t>(row.Integer(2).value_or(0))};
      if (has_timestamps) {
        if (const auto flaw = launch.SetTimes({row.Integer(3), row.Integer(4)})) damage.Add(*flaw);
      } else if (row.Number(3) > 0) {
        launch.duration_ns = CheckedCount(row.Number(3), damage);
      }
      workload_.dispatches.push_back(launch.ToDispatch(interner));
    });
    damage.Report(path_.filename().string(), workload_.notes);
  }

  // Its values are means of ratios over a kernel's launches, and belong to no launch. So a few are
  // quoted, for the kernel with the most time, and none becomes a metric.
  std::string ItsOwnFigures() {
    constexpr std::string_view kView = "compute_kernel_metric_view";
    if (!Has(kView, "value_name") || !Has(kView, "workload_id")) return "";
    std::vector<double> times(workload_.kernels.size());
    for (const Dispatch& launch : workload_.dispatches)
      times[launch.kernel] += std::fmax(launch.duration_ns, 0);
    const std::string& kernel =
        workload_.kernels[std::ranges::max_element(times) - times.begin()].name;
    constexpr size_t kMostFigures = 5;
    std::vector<std::string> figures;
    database_.ForEachRow(
        Format(
            "SELECT kernel_name, metric_name, value FROM {} WHERE workload_id = {} AND metric_id "
            "LIKE '2.1.%' AND value_name IN ('Pct of Peak', 'Percent of Peak') AND value NOT "
            "NULL AND metric_name IN ('VALU Utilization', 'MFMA Utilization', 'Wavefront "
            "Occupancy', 'L2-Fabric Read BW', 'L2-Fabric Write BW')",
            kView, id_),
        [&](const SqlRow& row) {
          if (figures.size() < kMostFigures && KernelNameFromSymbol(row.Text(0)) == kernel)
            figures.push_back(Format("{} {:.0f}%", row.Text(1), row.Number(2)));
        });
    if (figures.empty()) return "";
    return Format(" Its own percentages of peak for {}: {}. The rest is in its view {}.",
                  ShortKernelName(kernel), Join(figures, ", "), kView);
  }

  const std::filesystem::path& path_;
  ReadOnlyDatabase database_;
  int64_t id_ = 0;
  Workload workload_;
};

}  // namespace

bool IsAnalysisDatabase(const std::filesystem::path& path) {
  if (!ReadFirstBytes(path, 16).starts_with("SQLite format 3")) return false;
  try {
    ReadOnlyDatabase database(path);
    return !database.Columns("compute_workload").empty() &&
           !database.Columns("compute_dispatch").empty();
  } catch (const Error&) {
    return false;  // It cannot be told whose it is.
  }
}

Workload ReadAnalysisDatabase(const std::filesystem::path& path) {
  return AnalysisReader(path).Read();
}

}  // namespace ridge
