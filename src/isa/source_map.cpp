#include "isa/source_map.hpp"

#include <filesystem>

#include "base/format.hpp"
#include "isa/scan.hpp"

namespace ridge::isa {
namespace {

constexpr uint32_t kDeepestInlining = 128;

// The headers that wrap single instructions, where nobody can change anything.
bool IsToolchain(std::string_view path) {
  return ContainsAny(
      path, {"/include/hip/", "/lib/clang/", "/include/c++/", "/device-libs/", "-linux/include/",
             "/cuda/include/", "/usr/include/", "/triton/language/"});
}

}  // namespace

FileId SourceMap::AddFile(std::string_view path) {
  const auto [spelling, is_new] = file_ids_.try_emplace(std::string(path));
  FileId& id = spelling->second;
  if (!is_new) return id;
  const std::string normal = std::filesystem::path(path).lexically_normal().string();
  if (normal != path) return id = AddFile(normal);
  files_.push_back({normal, IsToolchain(normal)});
  return id = static_cast<FileId>(files_.size() - 1);
}

PlaceId SourceMap::Add(Place place) {
  if (place.line == 0 || place.file == 0) return kNoPlace;
  if (entries_[place.caller].depth == kDeepestInlining) place.caller = (*this)[place.caller].caller;
  const auto [known, is_new] = place_ids_.try_emplace(place, entries_.size());
  if (is_new) {
    const Entry& caller = entries_[place.caller];
    const bool defers = files_[place.file].is_toolchain && place.caller != kNoPlace;
    entries_.push_back({place, defers ? caller.cited : known->second, caller.depth + 1});
  }
  return known->second;
}

std::string_view SourceMap::FileName(FileId file) const {
  const std::string_view path = Path(file);
  return path.substr(path.find_last_of("/\\") + 1);
}

std::vector<PlaceId> SourceMap::Callers(PlaceId id) const {
  std::vector<PlaceId> callers;
  while ((id = (*this)[id].caller) != kNoPlace) callers.push_back(id);
  return callers;
}

std::string SourceMap::Text(PlaceId id) const {
  return id == kNoPlace ? "" : Format("{}:{}", Path((*this)[id].file), (*this)[id].line);
}

std::string SourceMap::ShortText(PlaceId id) const {
  return id == kNoPlace ? "" : Format("{}:{}", FileName((*this)[id].file), (*this)[id].line);
}

}  // namespace ridge::isa
