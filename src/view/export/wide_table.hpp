#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/csv_writer.hpp"
#include "store/workload/workload.hpp"
#include "view/export/measured_values.hpp"

namespace ridge {

// Writes pmc_perf.csv and the level files. All get the same rows in the same order, because
// rocprof-compute pairs them by position.
class WideTableWriter {
 public:
  struct ShapeColumn {
    std::string_view heading;
    double LaunchShape::*size;
  };

  WideTableWriter(const Workload& workload, const Device& device);

  // `accumulated` is the one level sum that the table holds, if any. Returns whether some row has
  // every value.
  bool Write(const MeasuredValues& values, std::string_view accumulated,
             const std::filesystem::path& path) const;

  // Not if they repeat, as they do from rank to rank.
  [[nodiscard]] bool KeepsIds() const { return keeps_ids_; }

 private:
  void WriteLaunchHeadings(CsvWriter& csv) const;
  bool WriteLaunch(DispatchIndex row, CsvWriter& csv) const;

  const Workload& workload_;
  std::string arch_;
  bool keeps_ids_ = true;
  bool marks_estimates_ = false;
  std::vector<ShapeColumn> shape_columns_;
};

}  // namespace ridge
