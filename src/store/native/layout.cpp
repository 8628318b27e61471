#include "store/native/layout.hpp"

#include <limits>
#include <map>
#include <random>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "record/chunk_file.hpp"

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kFormatName = "ridge-workload";

// The entries of `folder` that are named `prefix`, a number, and `extension`.
std::vector<fs::path> Numbered(const fs::path& folder, std::string_view prefix,
                               std::string_view extension = "") {
  std::map<int64_t, fs::path> found;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string stem = entry.path().stem();
    if (!stem.starts_with(prefix) || entry.path().extension() != extension) continue;
    const int64_t number = ParseInteger(stem.substr(prefix.size())).value_or(-1);
    if (number >= 0 && number < std::numeric_limits<int>::max() / 2) found[number] = entry.path();
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw Error("cannot read {}: {}", folder.string(), error.message());
  }
  std::vector<fs::path> paths;
  paths.reserve(found.size());
  for (auto& [number, path] : found) paths.push_back(std::move(path));
  return paths;
}

}  // namespace

Manifest ReadManifest(const fs::path& workload) {
  const fs::path path = workload / kManifestFile;
  try {
    const nlohmann::json json = nlohmann::json::parse(ReadSmallFile(path));
    if (json.at("format").get<std::string>() == kFormatName) {
      const auto version = json.at("version").get<int64_t>();
      if (version > record::kFormatVersion) record::ThrowTooNew(path, version);
      return {.name = json.value("name", ""),
              .ranks = json.value("ranks", 1),
              .has_inventory = json.value("inventory", false)};
    }
  } catch (const nlohmann::json::exception&) {
    // The message below says what matters.
  }
  throw Error("{} is corrupt; restore it from a copy or profile again", path.string());
}

void WriteManifest(const fs::path& workload, const Manifest& manifest) {
  const nlohmann::json json = {{"format", kFormatName},
                               {"version", record::kFormatVersion},
                               {"name", manifest.name},
                               {"ranks", manifest.ranks},
                               {"inventory", manifest.has_inventory}};
  const fs::path draft = workload / Format(".manifest-{:x}", std::random_device()());
  WriteFile(draft, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  fs::rename(draft, workload / kManifestFile);
}

fs::path RankFolder(const fs::path& workload, int rank) {
  return workload / Format("rank-{}", rank);
}

fs::path RunFolder(const fs::path& rank_folder, int run) {
  return rank_folder / Format("run-{}", run);
}

fs::path EventFile(const fs::path& run_folder, int number) {
  return run_folder / Format("events-{}.rec", number);
}

int NumberOf(const fs::path& numbered) {
  const std::string stem = numbered.stem();
  return static_cast<int>(ParseInteger(stem.substr(stem.find('-') + 1)).value_or(0));
}

std::string NameInWorkload(const fs::path& file_of_run) {
  const fs::path run = file_of_run.parent_path();
  return run.parent_path().filename() / run.filename() / file_of_run.filename();
}

bool HoldsTrace(const fs::path& run_folder) {
  return fs::exists(run_folder / kTraceFile) || !EventFiles(run_folder).empty();
}

std::vector<fs::path> RankFolders(const fs::path& workload) { return Numbered(workload, "rank-"); }

std::vector<fs::path> RunFolders(const fs::path& rank_folder) {
  return Numbered(rank_folder, "run-");
}

std::vector<fs::path> EventFiles(const fs::path& run_folder) {
  return Numbered(run_folder, "events-", ".rec");
}

std::vector<fs::path> ProcessFiles(const fs::path& run_folder) {
  return Numbered(run_folder, "process-", ".rec");
}

}  // namespace ridge::native
