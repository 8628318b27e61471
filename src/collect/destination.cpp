#include "collect/destination.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "import/native/layout.hpp"
#include "import/native/native.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

// In a rank's folder once its program has ended well.
constexpr std::string_view kFinishedFile = "finished";

void ReplaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

bool IsAbsentOrEmpty(const fs::path& folder) {
  return !fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder));
}

// Other ranks may be setting it up at this moment.
bool HoldsOnlyOurFiles(const fs::path& folder) {
  return fs::is_directory(folder) &&
         std::ranges::all_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
           const std::string name = entry.path().filename();
           return name == native::kManifestFile || name == native::kAssembledFile ||
                  name == native::kRooflinePicture || name == native::kCodeFolder ||
                  name.starts_with("rank-") || name.starts_with(".manifest-");
         });
}

// With links followed and no slash at the end.
fs::path RealFolder(const fs::path& folder) {
  const fs::path real = fs::weakly_canonical(fs::absolute(folder));
  return real.has_filename() ? real : real.parent_path();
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

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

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

Destination::Destination(const fs::path& workload, const std::string& name, IfPresent if_present,
                         JobRank rank)
    : workload_(workload), written_(workload), rank_(rank) {
  if (if_present == IfPresent::kOverwrite) PrepareToReplace();
  rank_folder_ = native::RankFolder(written_, rank.rank);
  if (if_present == IfPresent::kExtend) {
    if (!IsNativeWorkload(workload) || !fs::is_directory(rank_folder_)) {
      throw Error("{} holds no run of ridge profile to add to", workload.string());
    }
    native::ReadManifest(workload);
    fs::remove(rank_folder_ / kFinishedFile);
    return;
  }
  CheckFree();
  for (fs::path outer = rank_folder_; !outer.empty() && !fs::exists(outer);
       outer = outer.parent_path()) {
    first_made_ = outer;
  }
  std::error_code error;
  fs::create_directories(written_, error);
  if (!error && !fs::create_directory(rank_folder_, error) && !error) RefuseExisting(workload);
  if (error) throw Error("cannot write {}: {}", workload.string(), error.message());
  native::WriteManifest(written_, {name, rank.size});
}

void Destination::PrepareToReplace() {
  if (rank_.size == 0) {
    throw Error("--overwrite must know how many ranks share {}; choose another name",
                workload_.string());
  }
  if (IsAbsentOrEmpty(workload_)) {
    if (rank_.size == 1) return;  // Ranks must agree on the place, whichever of them looks first.
  } else if (!IsNativeWorkload(workload_) || !HoldsOnlyOurFiles(workload_)) {
    throw Error("{} holds other files than a Ridge workload's, so it is not replaced",
                workload_.string());
  }
  const fs::path real = RealFolder(workload_);
  written_ = real.parent_path() / Format(".{}.new", real.filename().string());
  fs::remove_all(rank_.size == 1 ? written_ : native::RankFolder(written_, rank_.rank));
}

void Destination::CheckFree() const {
  if (IsAbsentOrEmpty(written_)) return;
  if (rank_.size == 1 || !HoldsOnlyOurFiles(written_)) RefuseExisting(written_);
  if (IsNativeWorkload(written_) && native::ReadManifest(written_).ranks != rank_.size) {
    RefuseExisting(written_);
  }
}

fs::path Destination::CodeFolder() const { return fs::absolute(written_ / native::kCodeFolder); }

fs::path Destination::NewRun(bool hidden) const {
  int number = 0;
  while (fs::exists(native::RunFolder(rank_folder_, number))) ++number;
  fs::path run = fs::absolute(native::RunFolder(rank_folder_, number));
  if (hidden) run.replace_filename("." + run.filename().string());
  std::error_code error;
  fs::remove_all(run, error);  // What an interrupted hidden run left.
  if (!fs::create_directory(run, error)) {
    throw Error("cannot write {}: {}", run.string(), error.message());
  }
  return run;
}

void Destination::Accept(const fs::path& hidden_run) {
  fs::rename(hidden_run, hidden_run.parent_path() / hidden_run.filename().string().substr(1));
}

void Destination::Abandon() const {
  if (first_made_.empty()) return;
  std::error_code in_use;
  fs::remove_all(rank_folder_, in_use);
  if (rank_.size != 1) return;
  fs::remove_all(CodeFolder(), in_use);
  fs::remove(written_ / native::kManifestFile, in_use);
  for (fs::path folder = rank_folder_; folder != first_made_ && !in_use;) {
    folder = folder.parent_path();
    fs::remove(folder, in_use);
  }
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
  if (succeeded && rank_.size != 1) WriteFile(rank_folder_ / kFinishedFile, "");
  if (rank_.rank != 0) return std::nullopt;
  if (!succeeded || !AwaitOtherRanks() || written_ == workload_) return written_;
  Publish(RealFolder(workload_), IfExists::kReplace,
          [&](const fs::path& fresh) { fs::rename(written_, fresh); });
  written_ = workload_;
  rank_folder_ = native::RankFolder(written_, rank_.rank);
  return workload_;
}

}  // namespace ridge::collect
