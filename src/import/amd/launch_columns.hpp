#pragma once

#include <array>
#include <cstddef>

#include "import/csv/csv_file.hpp"
#include "store/build/launch.hpp"

namespace ridge {

// Where a CSV file from any of AMD's profilers describes the launch that a row belongs to.
class LaunchColumns {
 public:
  explicit LaunchColumns(const CsvHeader& header);

  // Whether the header is that of a table of launches.
  [[nodiscard]] bool Found() const;
  // Whether the column is one of those read here.
  [[nodiscard]] bool Contains(size_t column) const;
  void IgnoreTimes() { start_ = end_ = kNoColumn; }

  // Returns false, having flagged the row, if it does not say which launch it is.
  bool Read(const CsvRow& row, Launch& launch) const;

 private:
  // A size is in one column, or in three to be multiplied.
  using Extent = std::array<size_t, 3>;

  void ReadTimes(const CsvRow& row, Launch& launch) const;

  size_t id_, kernel_, gpu_, queue_, process_, thread_, correlation_, start_, end_;
  size_t lds_, scratch_, vgprs_, agprs_, sgprs_;
  Extent grid_, workgroup_;
};

// The number in "2", "Agent 2" or "GPU 2".
int32_t ReadAgent(const CsvRow& row, size_t column);

// Throws NoTableError if the file is no table of launches.
LaunchColumns FindLaunchColumns(const CsvFile& file);

}  // namespace ridge
