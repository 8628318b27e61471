#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace ridge::isa {

using FileId = uint32_t;
using PlaceId = uint32_t;
inline constexpr PlaceId kNoPlace = 0;

// A source line, and the call through which it was inlined.
struct Place {
  FileId file = 0;
  uint32_t line = 0;
  PlaceId caller = kNoPlace;

  bool operator==(const Place&) const = default;
  // The same for all copies of a line.
  [[nodiscard]] std::pair<FileId, uint32_t> Line() const { return {file, line}; }
};

// The source files and places of a module, each stored once.
class SourceMap {
 public:
  FileId AddFile(std::string_view path);
  // Compilers give line 0 to code that is on no one line; for that this returns kNoPlace.
  PlaceId Add(Place place);

  const Place& operator[](PlaceId id) const { return entries_[id].place; }
  [[nodiscard]] const std::string& Path(FileId file) const { return files_[file].path; }
  [[nodiscard]] std::string_view FileName(FileId file) const;

  // Where users are sent for code at `id`: the innermost frame outside the toolchain's headers.
  [[nodiscard]] PlaceId Cited(PlaceId id) const { return entries_[id].cited; }
  // From the innermost outwards.
  [[nodiscard]] std::vector<PlaceId> Callers(PlaceId id) const;
  // "dir/file:line", and the same without the folder. Both are empty for kNoPlace.
  [[nodiscard]] std::string Text(PlaceId id) const;
  [[nodiscard]] std::string ShortText(PlaceId id) const;

 private:
  struct File {
    std::string path;
    bool is_toolchain = false;
  };
  struct Entry {
    Place place;
    PlaceId cited = kNoPlace;
    uint32_t depth = 0;
  };
  struct PlaceHash {
    size_t operator()(const Place& place) const noexcept {
      return (size_t{place.caller} * 8191 + place.file) * 1'000'003 + place.line;
    }
  };

  std::vector<File> files_{1};
  std::vector<Entry> entries_{1};
  std::unordered_map<std::string, FileId> file_ids_;
  std::unordered_map<Place, PlaceId, PlaceHash> place_ids_;
};

}  // namespace ridge::isa
