#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Streams the objects of interest out of a JSON file of any size. A path is the keys that lead to
// a value, joined by dots; arrays add nothing to it.
namespace ridge {

struct JsonField {
  std::string path;  // From the record.
  std::string text;  // A number is as it was written, less a final ".0".
};

// An object, flattened to its strings and numbers in the order of the file.
struct JsonRecord {
  std::span<const JsonField> fields;
  size_t path_start = 0;  // Where the part of each field's path below this object begins.

  // The object under `key`.
  [[nodiscard]] JsonRecord Part(std::string_view key) const;
  [[nodiscard]] std::string_view Text(std::string_view path) const;
  [[nodiscard]] double Number(std::string_view path) const;
  [[nodiscard]] std::optional<int64_t> Integer(std::string_view path) const;
};

// An unsigned integer of up to 64 bits; those from 2^63 on wrap around.
std::optional<int64_t> ParseHandle(std::string_view text);

struct JsonVisitors {
  // Called with each object at that path.
  std::map<std::string, std::function<void(const JsonRecord&)>> records;
  // Called with each string at that path, outside those objects.
  std::map<std::string, std::function<void(std::string_view)>> texts;
  // Called after each object directly below the top one.
  std::function<void()> end_of_section;
};

// Returns false if the file breaks off or stops being JSON; what came before has been visited.
bool ReadJsonRecords(const std::filesystem::path& path, const JsonVisitors& visitors);

struct JsonString {
  std::string path;
  std::string text;
  uint64_t begin = 0;  // With its quotes, in the file once it is decompressed.
  uint64_t end = 0;
  bool is_in_list = false;  // The whole file is one.
};

// Visits every string that is a value, and the end of every object with its path. If the file
// breaks off or stops being JSON, returns how many of its bytes are sound.
std::optional<uint64_t> ReadJsonStrings(const std::filesystem::path& path,
                                        const std::function<void(const JsonString&)>& visit,
                                        const std::function<void(std::string_view)>& end_of_object);

}  // namespace ridge
