#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/build/launch.hpp"
#include "store/import_options.hpp"

namespace ridge {

class CsvFile;

// docs/nsight-compute.md states the same figures. A summary's launches count one by one.
inline constexpr size_t kMostNcuLaunches = 250'000;
inline constexpr size_t kMostNcuValues = 100'000'000;

// One profiled launch, or in a summary the mean of several.
struct NcuResult {
  // Its id, process, GPU and kernel. Metrics fill in what it lacks of its shape, and give its time.
  Launch launch;
  double compute_capability = kUnknown;
  std::string device_name;
  std::vector<std::string> ranges;  // NVTX's, outermost first.
  int64_t invocations = 1;
  bool is_kernel = true;  // Otherwise a range or a graph, measured as a whole.
  // By raw name, in base units. The names belong to NcuResults. The first known value counts.
  std::vector<std::pair<std::string_view, double>> metrics;

  [[nodiscard]] double Metric(std::string_view name) const;
};

// Launches with metrics under the names that Nsight Compute and CUPTI share, from any file.
class NcuResults {
 public:
  // `source` names the file in errors.
  explicit NcuResults(std::string source) : source_(std::move(source)) {}
  // Reads either page of `ncu --csv`: "details", with a row per metric, or "raw", with a column.
  explicit NcuResults(CsvFile& file);
  NcuResults(const NcuResults&) = delete;
  NcuResults& operator=(const NcuResults&) = delete;

  // The result with that launch's process and id, which is made if it is new.
  NcuResult& Add(const Launch& launch);
  // As NcuUnitScale. A unit that is unknown, or is none for that metric, gets a note.
  double ScaleOf(std::string_view metric, std::string_view unit);
  // `name` is from NcuMetricName; an empty one is ignored. `scale` is from ScaleOf.
  void AddMetric(NcuResult& result, std::string_view name, double value, double scale = 1);
  void AddMetricsInAdvice(NcuResult& result, std::string_view advice);

  // By process and id.
  [[nodiscard]] const std::map<std::pair<int64_t, int64_t>, NcuResult>& All() const {
    return results_;
  }

  // `name` tells people where the results are from, and `notes` what was wrong there.
  [[nodiscard]] Workload ToWorkload(const std::string& name, const ImportOptions& options,
                                    std::vector<Note> notes = {}) const;

 private:
  void CheckSize(double launches, double values) const;

  std::string source_;
  std::set<std::string, std::less<>> names_;
  std::map<std::pair<int64_t, int64_t>, NcuResult> results_;
  size_t values_ = 0;
  std::string unknown_unit_;  // The first, with its metric.
};

}  // namespace ridge
