#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "record/records.hpp"

// What each run held when it ended, kept outside the ranks' folders so that it outlasts them, and
// the comparison with what is there now. See docs/workload-format.md.
namespace ridge::native {

// Lists the files of a run that has ended. Throws Error.
void WriteInventory(const std::filesystem::path& run_folder);
// For a file that has been added to since; what it lacked before, it still lacks. Does nothing if
// its run is not listed.
void UpdateInventory(const std::filesystem::path& file_of_run, uintmax_t bytes_before);
// For a rank that is given up on purpose.
void RemoveInventory(const std::filesystem::path& rank_folder);

// One more than the number of the rank's last run, even if that is lost.
int RunsEverMade(const std::filesystem::path& rank_folder);

struct RunAudit {
  std::filesystem::path folder;
  bool is_listed = false;
  // Files that are missing or too short. Without a list, those that the rest proves to be so.
  std::vector<record::Note> losses;
};

struct RankAudit {
  std::vector<RunAudit> runs;        // Those that are there, in order.
  std::vector<record::Note> losses;  // Those that are not.
};

// Looks only at the names and sizes of the runs' files.
RankAudit AuditRank(const std::filesystem::path& rank_folder);

// For a run that should be listed and is not.
std::optional<record::Note> UnlistedNote(const RunAudit& run);

// For ranks that are listed and not among `rank_folders`.
std::optional<record::Note> LostRanksNote(const std::filesystem::path& workload,
                                          std::span<const std::filesystem::path> rank_folders);

record::Note MissingNote(std::string_view name_in_workload);
record::Note MissingRanksNote(size_t recorded, int ranks);

}  // namespace ridge::native
