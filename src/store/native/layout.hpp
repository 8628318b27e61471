#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Where things lie in a workload folder of Ridge's own. See docs/workload-format.md.
namespace ridge::native {

inline constexpr std::string_view kManifestFile = "ridge-workload.json";
inline constexpr std::string_view kAssembledFile = "workload.rec";
inline constexpr std::string_view kTimelineFolder = "timeline";  // Beside that file.
inline constexpr std::string_view kCodeFolder = "code";
inline constexpr std::string_view kInventoryFolder = "inventory";
inline constexpr std::string_view kRunFile = "run.rec";
inline constexpr std::string_view kTraceFile = "trace.rec";
inline constexpr std::string_view kTotalsFile = "totals.rec";
inline constexpr std::string_view kRooflinePicture = "roofline.svg";
// In a rank's folder once its program has ended well. It names the rank 0 that will wait for it.
inline constexpr std::string_view kFinishedFile = "finished";

struct Manifest {
  std::string name;
  int ranks = 1;               // How many the job has, whether or not all have written.
  bool has_inventory = false;  // Every run that has ended is listed in it.
};

// Throws Error if it is malformed or from a later version.
Manifest ReadManifest(const std::filesystem::path& workload);
// The file appears whole, also when several ranks write it at once.
void WriteManifest(const std::filesystem::path& workload, const Manifest& manifest);

std::filesystem::path RankFolder(const std::filesystem::path& workload, int rank);
std::filesystem::path RunFolder(const std::filesystem::path& rank_folder, int run);
std::filesystem::path EventFile(const std::filesystem::path& run_folder, int number);

// That of a rank's or run's folder, or of a file of events or of a process.
int NumberOf(const std::filesystem::path& numbered);
// As in "rank-0/run-0/process-0.rec".
std::string NameInWorkload(const std::filesystem::path& file_of_run);

// Whether any file of a timeline is there. Traces have one, and so do profiles since version 2.
bool HoldsTrace(const std::filesystem::path& run_folder);

// Each in the order of their numbers.
std::vector<std::filesystem::path> RankFolders(const std::filesystem::path& workload);
std::vector<std::filesystem::path> RunFolders(const std::filesystem::path& rank_folder);
std::vector<std::filesystem::path> EventFiles(const std::filesystem::path& run_folder);
std::vector<std::filesystem::path> ProcessFiles(const std::filesystem::path& run_folder);

}  // namespace ridge::native
