#include "collect/host/binutils.hpp"

#include <algorithm>
#include <map>
#include <string>

#include <re2/re2.h>

#include "base/format.hpp"
#include "base/subprocess.hpp"
#include "base/text.hpp"

namespace ridge::collect {
namespace {

using record::SourcePlace;

// It prints each address, and then a function and its FILE:LINE for each place, innermost first.
std::vector<std::vector<SourcePlace>> AskAddr2line(const std::filesystem::path& binary,
                                                   std::span<const uint64_t> addresses) {
  std::vector<std::string> command{FindProgram("addr2line"), "-afiC", "-e", binary};
  for (const uint64_t address : addresses) command.push_back(Format("{:#x}", address));
  const std::string text = RunForOutput(command, "/", "/dev/null", "/dev/null").text;
  const std::vector<std::string_view> lines = Split(text, '\n');
  std::vector<std::vector<SourcePlace>> places;
  for (size_t i = 0; i + 1 < lines.size(); ++i) {
    if (lines[i].starts_with("0x") || places.empty()) {
      places.emplace_back();
      continue;
    }
    SourcePlace place{lines[i] == "??" ? "" : std::string(lines[i])};
    ++i;
    const std::string_view where = lines[i].substr(0, lines[i].rfind(" (discriminator"));
    const size_t colon = where.rfind(':');
    place.line = ParseInteger(where.substr(colon + 1)).value_or(0);
    if (place.line != 0)
      place.file = std::filesystem::path(where.substr(0, colon)).lexically_normal();
    places.back().insert(places.back().begin(), std::move(place));
  }
  places.resize(addresses.size());
  return places;
}

// addr2line 2.40 starts each of DWARF 5's runs of lines in file 0, where the standard has file 1.
// readelf has the right one, but its rows lack the folder, which only its headings give.
void CorrectFiles(const std::filesystem::path& binary, std::span<const uint64_t> addresses,
                  std::span<std::vector<SourcePlace>> places) {
  const std::string text =
      RunForOutput({FindProgram("readelf"), "-W", "--debug-dump=decodedline", binary}, "/",
                   "/dev/null", "/dev/null")
          .text;
  const RE2 row_pattern(R"((.*?) +([-\d]+) +(0x[0-9a-f]+|0)\b.*)");
  std::map<std::string, std::filesystem::path> paths;
  std::vector<std::string> names(addresses.size());
  std::string name, next_name, line;
  uint64_t begin = 0, end = 0;
  for (const std::string_view row : Split(text, '\n')) {
    if (row.ends_with(':')) {
      const size_t start = row.starts_with("CU: ") ? 4 : 0;
      const std::filesystem::path path = row.substr(start, row.size() - start - 1);
      paths.try_emplace(path.filename(), path.lexically_normal());
    } else if (RE2::FullMatch(re2::StringPiece(row.data(), row.size()), row_pattern, &next_name,
                              &line, RE2::CRadix(&end))) {
      for (auto at = std::ranges::lower_bound(addresses, begin);
           begin != 0 && at != addresses.end() && *at < end; ++at) {
        names[at - addresses.begin()] = std::filesystem::path(name).filename();
      }
      name = next_name;
      begin = line == "-" ? 0 : end;
    }
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (places[i].empty() || places[i].back().line == 0 || names[i].empty()) continue;
    std::string& file = places[i].back().file;
    if (std::filesystem::path(file).filename() != names[i])
      file = paths.try_emplace(names[i], names[i]).first->second;
  }
}

}  // namespace

std::vector<std::vector<SourcePlace>> PlacesFromBinutils(const std::filesystem::path& binary,
                                                         std::span<const uint64_t> addresses) {
  std::vector<std::vector<SourcePlace>> places = AskAddr2line(binary, addresses);
  CorrectFiles(binary, addresses, places);
  return places;
}

}  // namespace ridge::collect
