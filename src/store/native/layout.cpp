#include "store/native/layout.hpp"

#include <limits>
#include <map>
#include <random>

#include <rapidjson/reader.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/json_writer.hpp"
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

// Takes the members of the outermost object, and passes over any that it does not know.
struct ManifestReader : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ManifestReader> {
  Manifest manifest;
  std::string format, key;
  int64_t version = 0;
  int depth = 0;

  bool StartObject() { return ++depth > 0; }
  bool EndObject(size_t /*members*/) { return depth-- > 0; }
  bool Key(const char* text, size_t size, bool /*copy*/) {
    key.assign(text, depth == 1 ? size : 0);
    return true;
  }
  bool String(const char* text, size_t size, bool /*copy*/) {
    if (key == "format") format.assign(text, size);
    if (key == "name") manifest.name.assign(text, size);
    return true;
  }
  bool Uint(unsigned number) {
    if (key == "version") version = number;
    if (key == "ranks") manifest.ranks = static_cast<int>(number);
    return true;
  }
  bool Bool(bool value) {
    if (key == "inventory") manifest.has_inventory = value;
    return true;
  }
};

}  // namespace

Manifest ReadManifest(const fs::path& workload) {
  const fs::path path = workload / kManifestFile;
  const std::string text = ReadSmallFile(path);
  rapidjson::StringStream input(text.c_str());
  ManifestReader read;
  if (!rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag>(input, read) ||
      read.format != kFormatName || read.version == 0) {
    throw Error("{} is corrupt; restore it from a copy or profile again", path.string());
  }
  if (read.version > record::kFormatVersion) record::ThrowTooNew(path, read.version);
  return read.manifest;
}

void WriteManifest(const fs::path& workload, const Manifest& manifest) {
  JsonWriter json(true);
  json.Object([&] {
    json.Member("format", kFormatName);
    json.Member("inventory", manifest.has_inventory);
    json.Member("name", manifest.name);
    json.Member("ranks", manifest.ranks);
    json.Member("version", record::kFormatVersion);
  });
  const fs::path draft = workload / Format(".manifest-{:x}", std::random_device()());
  WriteFile(draft, json.Take());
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
