#include "metrics/catalog_files.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "metrics/catalog_lint.hpp"

namespace ridge {
namespace fs = std::filesystem;
std::vector<std::string> TomlFilesIn(const fs::path& folder) {
  if (fs::is_regular_file(folder)) return {folder};
  if (!fs::is_directory(folder)) throw Error("--config-dir: {} does not exist", folder.string());
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (EqualsIgnoringCase(entry.path().extension().string(), ".toml")) {
      paths.push_back(entry.path());
    }
  }
  if (paths.empty()) {
    throw Error(
        "--config-dir: {} holds no .toml file; Ridge's panels are TOML, not rocprof-compute's "
        "YAML (see docs/catalog.md)",
        folder.string());
  }
  std::ranges::sort(paths);
  return paths;
}

Catalog LoadCatalog(const fs::path& config_dir) {
  Catalog catalog;
  AddToCatalog(catalog, BuiltInCatalogFiles(), OnRedefinition::kFail);
  if (config_dir.empty()) return catalog;

  for (const std::string& path : TomlFilesIn(config_dir)) {
    const std::string text = ReadSmallFile(path);
    const CatalogFile file{path, text};
    AddToCatalog(catalog, {&file, 1}, OnRedefinition::kReplace);
  }
  if (const std::vector<std::string> faults = FindCatalogFaults(catalog); !faults.empty()) {
    throw Error("{}: {}", config_dir.string(), faults.front());
  }
  return catalog;
}

}  // namespace ridge
