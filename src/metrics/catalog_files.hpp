#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "metrics/catalog.hpp"

namespace ridge {

struct CatalogFile {
  std::string_view name;
  std::string_view text;
};

// The files under catalog/, embedded by the build.
std::span<const CatalogFile> BuiltInCatalogFiles();

enum class OnRedefinition { kFail, kReplace };

// Adds the definitions in `files`. Throws Error, naming file and line, for a malformed one.
void AddToCatalog(Catalog& catalog, std::span<const CatalogFile> files,
                  OnRedefinition on_redefinition);

// The user's files, in the order in which they are read. Throws Error if there is none.
std::vector<std::string> TomlFilesIn(const std::filesystem::path& folder);

// The built-in catalog, with the user's `*.toml` files from `config_dir` if that is given.
Catalog LoadCatalog(const std::filesystem::path& config_dir = {});

}  // namespace ridge
