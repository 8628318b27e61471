#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ridge::team {

inline constexpr std::string_view kDatabasePrefix = "rocprofiler-compute_";
inline constexpr std::string_view kOmniperfPrefix = "omniperf_";

// What a workload is filed under.
struct Label {
  std::string team;
  std::string workload;
  std::string soc;

  bool operator==(const Label&) const = default;
};

// rocprof-compute's name for the label's database. Where MongoDB would refuse that, also for
// differing from one of the `registered` names only in case, it is made fit and gains a hash.
std::string DatabaseName(const Label& label, std::span<const std::string> registered);

// The collection for a CSV file: its name up to the first dot.
std::string TableName(std::string_view file_name);

// Distinct names that queries can use, for a table's columns: "dram__bytes.sum" becomes
// "dram__bytes_sum". None is one of `reserved`.
std::vector<std::string> FieldNames(std::span<const std::string> columns,
                                    std::span<const std::string_view> reserved);

// `text`, made fit to be the name of a file.
std::string FileName(std::string_view text);

}  // namespace ridge::team
