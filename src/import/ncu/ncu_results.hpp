#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "import/csv/csv_file.hpp"
#include "store/build/launch.hpp"

namespace ridge {

// One profiled launch in an `ncu --csv` file.
struct NcuResult {
  Launch
      launch;  // Its id, process, GPU and kernel, and the sizes of its grid if they have columns.
  double compute_capability = kUnknown;
  std::string device_name;
  // By raw name, in base units. The names belong to NcuResults.
  std::vector<std::pair<std::string_view, double>> metrics;

  [[nodiscard]] double Metric(std::string_view name) const;
};

// Reads either page: "details", with a row per metric, or "raw", with a column per metric.
class NcuResults {
 public:
  explicit NcuResults(CsvFile& file);
  NcuResults(const NcuResults&) = delete;
  NcuResults& operator=(const NcuResults&) = delete;

  // By process and id.
  [[nodiscard]] const std::map<std::pair<int64_t, int64_t>, NcuResult>& All() const {
    return results_;
  }

 private:
  void ReadDetailsPage(CsvFile& file);
  void ReadRawPage(CsvFile& file);
  NcuResult* ResultOf(const CsvRow& row);
  void AddMetric(NcuResult& result, const std::string& name, double scale, const CsvRow& row,
                 size_t column);

  size_t id_, process_, kernel_, block_, grid_, device_, stream_, capability_;
  std::set<std::string> names_;
  std::map<std::pair<int64_t, int64_t>, NcuResult> results_;
};

}  // namespace ridge
