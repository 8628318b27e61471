#include "collect/job/destination.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/host_name.hpp"
#include "base/sidecar.hpp"
#include "store/native/inventory.hpp"
#include "store/native/layout.hpp"
#include "store/native/native.hpp"
#include "store/native/own_files.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

using native::kFinishedFile;

void ReplaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

// What a claim is made on, inside a workload that has no room for one beside it.
constexpr std::string_view kInnerClaim = "workload";

bool IsInnerClaim(const fs::directory_entry& entry) {
  return entry.path().filename().native().starts_with(Format(".{}.", kInnerClaim));
}

bool IsAbsentOrEmpty(const fs::path& folder) {
  return !fs::exists(folder) || (fs::is_directory(folder) &&
                                 std::ranges::all_of(fs::directory_iterator(folder), IsInnerClaim));
}

// With links followed and no slash at the end.
fs::path RealFolder(const fs::path& folder) {
  const fs::path real = fs::weakly_canonical(fs::absolute(folder));
  return real.has_filename() ? real : real.parent_path();
}

void RemoveRank(const fs::path& rank_folder) {
  native::RemoveInventory(rank_folder);
  fs::remove_all(rank_folder);
}

void RemoveEntries(const fs::path& folder, std::string_view prefix) {
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(folder, absent)) {
    if (entry.filename().native().starts_with(prefix)) fs::remove_all(entry, absent);
  }
}

[[noreturn]] void RefuseExisting(const fs::path& workload) {
  if (!IsNativeWorkload(workload)) {
    throw Error("{} exists and is not a Ridge workload; choose another name or folder",
                workload.string());
  }
  throw Error(
      "the workload {} already exists; choose another name, or pass --overwrite, --append or "
      "--resume",
      workload.string());
}

}  // namespace

fs::path ExpandPlaceholders(std::string pattern, const std::string& gpu_model,
                            std::optional<JobRank> rank) {
  ReplaceAll(pattern, "%hostname%", HostName());
  ReplaceAll(pattern, "%gpumodel%", gpu_model);
  if (!rank) ReplaceAll(pattern, "%rank%/", "");
  ReplaceAll(pattern, "%rank%", rank ? std::to_string(rank->rank) : "");
  constexpr std::string_view kOpening = "%env{";
  for (size_t at = 0; (at = pattern.find(kOpening, at)) != std::string::npos;) {
    const size_t end = pattern.find("}%", at);
    if (end == std::string::npos) throw UsageError("'{}' lacks the }}% of %env{{NAME}}%", pattern);
    const std::string name = pattern.substr(at + kOpening.size(), end - at - kOpening.size());
    const char* value = std::getenv(name.c_str());
    if (!value)
      throw UsageError("the output directory uses the variable {}, which is not set", name);
    pattern.replace(at, end + 2 - at, value);
    at += std::string_view(value).size();
  }
  if (pattern.empty()) throw UsageError("the output directory's name is empty");
  return pattern;
}

std::unique_ptr<WriteClaim> ClaimWorkload(const fs::path& workload, JobRank rank) {
  fs::path place = RealFolder(workload);
  if (fs::is_directory(place) && access(place.parent_path().c_str(), W_OK) != 0 &&
      access(place.c_str(), W_OK) == 0) {
    place /= kInnerClaim;
  } else if (!fs::is_symlink(PlaceOf(workload)) && RealFolder(PlaceOf(workload)) == place) {
    place = workload;  // Errors then name it as the user did.
  }
  const std::string job = rank.size == 1 ? "" : Format("{} {}", rank.size, JobIdFromEnvironment());
  return std::make_unique<WriteClaim>(place, WriteClaim::Share{job, rank.rank});
}

Destination::Destination(const fs::path& workload, const std::string& name, IfPresent if_present,
                         JobRank rank)
    : workload_(workload),
      written_(workload),
      rank_(rank),
      extends_(if_present == IfPresent::kExtend),
      claim_(ClaimWorkload(workload, rank)) {
  if (if_present == IfPresent::kOverwrite) PrepareToReplace();
  rank_folder_ = native::RankFolder(written_, rank.rank);
  if (extends_) {
    if (!IsNativeWorkload(workload) || !fs::is_directory(rank_folder_)) {
      throw Error("{} holds no run of ridge profile to add to", workload.string());
    }
    native::ReadManifest(workload);
    fs::remove(rank_folder_ / kFinishedFile);
    RemoveEntries(rank_folder_, ".run-");  // What a killed launcher was adding.
    return;
  }
  if (written_ == workload_) CheckFree();
  was_there_ = fs::exists(written_);
  std::error_code error;
  fs::create_directories(written_, error);
  if (!error && !fs::create_directory(rank_folder_, error) && !error) RefuseExisting(workload);
  if (error) throw Error("cannot write {}: {}", workload.string(), error.message());
  native::WriteManifest(written_, {.name = name, .ranks = rank.size, .has_inventory = true});
}

void Destination::PrepareToReplace() {
  if (rank_.size == 0) {
    throw Error("--overwrite must know how many ranks share {}; choose another name",
                workload_.string());
  }
  if (IsAbsentOrEmpty(workload_)) {
    if (rank_.size == 1) return;  // Ranks must agree on the place, whichever of them looks first.
  } else if (!IsNativeWorkload(workload_)) {
    throw Error("{} holds other files than a Ridge workload's, so it is not replaced",
                workload_.string());
  }
  const fs::path real = RealFolder(workload_);
  CheckNotCurrentFolder(real);
  written_ = real.parent_path() / Format(".{}.new", real.filename().string());
  if (rank_.rank == 0) {
    native::CheckHoldsOnlyOwnFiles(workload_);
    native::CheckHoldsOnlyOwnFiles(written_);
  }
  if (rank_.size == 1) {
    fs::remove_all(written_);
    return;
  }
  // A rank that has ended has no claim any more, though its job may still be at work.
  const fs::path earlier = native::RankFolder(written_, rank_.rank);
  if (const fs::path finished = earlier / kFinishedFile;
      fs::exists(finished) && claim_->IsHeldBy(ReadSmallFile(finished))) {
    RefuseSecondWriter(workload_);
  }
  RemoveRank(earlier);
  if (rank_.rank != 0) return;
  fs::remove(written_ / native::kRooflinePicture);
  for (const fs::path& folder : native::RankFolders(written_)) {
    if (native::NumberOf(folder) >= rank_.size) RemoveRank(folder);
  }
}

void Destination::CheckFree() const {
  if (IsAbsentOrEmpty(written_)) return;
  // Other ranks may be setting it up at this moment.
  if (rank_.size == 1 || !fs::is_directory(written_) ||
      !std::ranges::all_of(fs::directory_iterator(written_), native::IsOwnTopEntry)) {
    RefuseExisting(written_);
  }
  if (IsNativeWorkload(written_) && native::ReadManifest(written_).ranks != rank_.size) {
    RefuseExisting(written_);
  }
}

fs::path Destination::CodeFolder() const { return fs::absolute(written_ / native::kCodeFolder); }

fs::path Destination::NewRun(bool hidden) const {
  fs::path run = fs::absolute(native::RunFolder(rank_folder_, native::RunsEverMade(rank_folder_)));
  if (hidden) run.replace_filename("." + run.filename().string());
  std::error_code error;
  if (!fs::create_directory(run, error)) {
    throw Error("cannot write {}: {}", run.string(), error.message());
  }
  return run;
}

void Destination::Accept(fs::path run) {
  if (const std::string name = run.filename(); name.starts_with('.')) {
    const fs::path hidden = std::exchange(run, run.parent_path() / name.substr(1));
    fs::rename(hidden, run);
  }
  try {
    native::WriteInventory(run);
  } catch (const std::runtime_error&) {
    // The disk is full. The records stay, and readers say that they may not be whole.
  }
}

void Destination::Abandon() const {
  if (extends_) return;
  std::error_code in_use;
  native::RemoveInventory(rank_folder_);
  fs::remove_all(rank_folder_, in_use);
  if (rank_.size != 1) return;
  fs::remove_all(CodeFolder(), in_use);
  fs::remove(written_ / native::kInventoryFolder, in_use);
  fs::remove(written_ / native::kManifestFile, in_use);
  if (!was_there_) fs::remove(written_, in_use);
}

// Call it only once no process writes to the workload.
void Destination::ClearLeftovers() const {
  RemoveEntries(CodeFolder(), ".draft-");
  RemoveEntries(written_, ".manifest-");
}

bool Destination::AwaitOtherRanks() const {
  constexpr auto kPatience = std::chrono::seconds(30);
  for (int rank = 1; rank < rank_.size; ++rank) {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (!fs::exists(native::RankFolder(written_, rank) / kFinishedFile)) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  return true;
}

std::optional<fs::path> Destination::Finish(bool succeeded) {
  claim_->Confirm();
  if (succeeded && rank_.size != 1)
    WriteFile(rank_folder_ / kFinishedFile, rank_.rank == 0 ? "" : claim_->MarkOfRankZero());
  if (rank_.rank != 0) return std::nullopt;
  if (!succeeded || !AwaitOtherRanks()) return written_;
  if (rank_.size != 0) ClearLeftovers();
  if (written_ == workload_) return written_;
  try {
    native::CheckHoldsOnlyOwnFiles(workload_);  // The program may have written there.
  } catch (const Error& error) {
    throw Error("{}; {} keeps the run until the next --overwrite", error.what(), written_.string());
  }
  MoveIntoPlace(written_, RealFolder(workload_));
  written_ = workload_;
  rank_folder_ = native::RankFolder(written_, rank_.rank);
  return workload_;
}

}  // namespace ridge::collect
