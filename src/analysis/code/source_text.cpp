#include "analysis/code/source_text.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace ridge {
namespace fs = std::filesystem;

void SourceText::Read(const fs::path& path, File& file) const {
  std::vector<fs::path> candidates = {path};
  for (const fs::path& folder : folders_) {
    for (fs::path tail = path.relative_path(); !tail.empty();
         tail = tail.lexically_relative(*tail.begin())) {
      candidates.push_back(folder / tail);
      if (!tail.has_parent_path()) break;
    }
  }
  for (const fs::path& candidate : candidates) {
    std::error_code absent;
    try {
      if (!fs::is_regular_file(candidate, absent)) continue;
      const auto holds_it = [&](const fs::path& folder) { return IsInside(candidate, folder); };
      if (reach_ == Reach::kFoldersOnly && std::ranges::none_of(folders_, holds_it)) continue;
      file.text = ReadSmallFile(candidate);
      file.lines = Split(file.text, '\n');
      file.written = fs::last_write_time(candidate, absent);
      return;
    } catch (const Error&) {
      continue;  // Code is shown without its source.
    }
  }
}

std::optional<std::string_view> SourceText::Line(const std::string& path, uint32_t line) {
  const auto [known, is_new] = files_.try_emplace(path);
  File& file = known->second;
  if (is_new) Read(path, file);
  if (line == 0 || line > file.lines.size()) return std::nullopt;
  const std::string_view text = file.lines[line - 1];
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

std::vector<std::string> SourceText::ChangedSince(fs::file_time_type time) const {
  std::vector<std::string> paths;
  for (const auto& [path, file] : files_) {
    if (file.written > time) paths.push_back(path);
  }
  return paths;
}

}  // namespace ridge
