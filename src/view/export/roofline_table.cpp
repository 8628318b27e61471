#include "view/export/roofline_table.hpp"

#include <algorithm>

#include "base/csv_writer.hpp"
#include "base/format.hpp"
#include "import/amd/roofline_csv.hpp"

namespace ridge {

bool WriteRooflineCsv(const Device& device, const std::filesystem::path& file) {
  const auto is_measured = [&](const RooflineColumn& column) {
    return device.Fact(column.property).has_value();
  };
  if (std::ranges::none_of(kRooflineColumns, is_measured)) return false;

  // The format gives each ceiling bounds, which a workload does not keep, and 0 for "none".
  constexpr std::array kSuffixes = {"", "Low", "High"};
  CsvWriter csv(file);
  csv.Text("device");
  for (const RooflineColumn& column : kRooflineColumns) {
    for (const char* suffix : kSuffixes) csv.Text(Format("{}{}", column.heading, suffix));
  }
  csv.EndRow();
  csv.Integer(device.id);
  for (const RooflineColumn& column : kRooflineColumns) {
    const double value = device.Fact(column.property).value_or(0);
    for (size_t i = 0; i < kSuffixes.size(); ++i) csv.Number(value);
  }
  csv.EndRow();
  csv.Close();
  return true;
}

}  // namespace ridge
