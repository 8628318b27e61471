#pragma once

#include <filesystem>
#include <span>

#include "team/generation.hpp"
#include "team/local_files.hpp"

// A recording's own files, in GridFS.
namespace ridge::team {

// Of the names and contents.
uint64_t Digest(std::span<const LocalFile> files);

// Sets `bucket`, `digest` and `bytes`.
StoredFiles Upload(Generation& generation, std::span<const LocalFile> files,
                   const Progress& progress);

// Writes the files below `folder`, which it makes, and nowhere else. Throws Error unless they are
// all there and unchanged.
void Download(mongo::Connection& connection, const std::string& database, const StoredFiles& stored,
              const std::filesystem::path& folder);

// `folder`/`name`. Throws Error if the stored `name` could lead out of the folder.
std::filesystem::path PathBelow(const std::filesystem::path& folder, std::string_view name);

}  // namespace ridge::team
