#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "base/job_rank.hpp"
#include "base/write_claim.hpp"

namespace ridge::collect {

// Replaces %hostname%, %gpumodel%, %rank% and %env{NAME}%. Without a rank, %rank% and a slash after
// it disappear. Throws UsageError for a variable that is not set.
std::filesystem::path ExpandPlaceholders(std::string pattern, const std::string& gpu_model,
                                         std::optional<JobRank> rank);

// Keeps every other writer from a workload, but for the other ranks of this one's job.
std::unique_ptr<WriteClaim> ClaimWorkload(const std::filesystem::path& workload, JobRank rank);

// The workload folder that one launcher writes to. The ranks of a job share it, each with a folder
// of its own inside.
class Destination {
 public:
  enum class IfPresent : uint8_t { kRefuse, kOverwrite, kExtend };

  // Claims the place until the object goes. Throws Error, having changed nothing, if it is taken
  // or cannot be extended.
  // `rank.size` is the number of ranks that share it, or 0 if that is not known.
  Destination(const std::filesystem::path& workload, const std::string& name, IfPresent if_present,
              JobRank rank);

  // Where this launcher's runs are.
  [[nodiscard]] const std::filesystem::path& RankFolder() const { return rank_folder_; }

  // Where all launchers keep the code of their kernels.
  [[nodiscard]] std::filesystem::path CodeFolder() const;

  // Makes the folder of the next run. Readers do not see a hidden one until it is accepted.
  [[nodiscard]] std::filesystem::path NewRun(bool hidden) const;
  // For a run that has ended and is to be kept. Lists its files in the workload's inventory.
  static void Accept(std::filesystem::path run);

  // Removes what the constructor made, after a first run that recorded nothing.
  void Abandon() const;

  // Ends this launcher's part. An old workload is replaced only if every rank `succeeded`. Returns
  // where the new one is, to the launcher that should report on it.
  [[nodiscard]] std::optional<std::filesystem::path> Finish(bool succeeded);

  [[nodiscard]] const std::filesystem::path& Workload() const { return workload_; }
  [[nodiscard]] bool Extends() const { return extends_; }

 private:
  void PrepareToReplace();
  void CheckFree() const;
  void ClearLeftovers() const;
  [[nodiscard]] bool AwaitOtherRanks() const;

  std::filesystem::path workload_;
  std::filesystem::path written_;  // Beside it while an old one is still to be replaced.
  std::filesystem::path rank_folder_;
  JobRank rank_;
  bool extends_;
  bool was_there_ = false;  // The folder `written_`.
  std::unique_ptr<WriteClaim> claim_;
};

}  // namespace ridge::collect
