#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "team/generation.hpp"
#include "team/local_files.hpp"

// The derived copy: a collection for each of rocprof-compute's CSV files, with a document for each
// row, as that tool made them and its dashboards read them.
namespace ridge::team {

struct TableOptions {
  // Levels of kernel names to keep in Kernel_Name. Full_Kernel_Name then has the whole name.
  std::optional<int> kernel_name_depth;
  // For the column hbm_bw of sysinfo, which the dashboards need and files from 3.2 on lack.
  std::optional<double> memory_bandwidth;
};

// The top-level CSV files of a recording in the wide form that the dashboards read; else none.
std::vector<LocalFile> RecordedTables(std::span<const LocalFile> files);

// The same for any workload, written into `folder`. Its devices must have been completed.
std::vector<LocalFile> DerivedTables(const Workload& workload, const std::filesystem::path& folder);

// A file that is empty, or no table, is skipped. Progress is in bytes of the file.
void UploadTable(Generation& generation, const LocalFile& file, const TableOptions& options,
                 const Progress& progress);

}  // namespace ridge::team
