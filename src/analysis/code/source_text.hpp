#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ridge {

// The source files that debug data names, read as they are asked for.
class SourceText {
 public:
  enum class Reach : uint8_t { kAnywhere, kFoldersOnly };

  // A file that is not at its own path is looked for under `folders`, by ever less of that path.
  explicit SourceText(std::vector<std::filesystem::path> folders = {},
                      Reach reach = Reach::kAnywhere)
      : folders_(std::move(folders)), reach_(reach) {}

  // Nothing if the file is not found or is shorter.
  std::optional<std::string_view> Line(const std::string& path, uint32_t line);

  // The files read so far that were written after `time`, so that their lines may have moved.
  [[nodiscard]] std::vector<std::string> ChangedSince(std::filesystem::file_time_type time) const;

 private:
  struct File {
    std::string text;
    std::filesystem::file_time_type written = std::filesystem::file_time_type::min();
    std::vector<std::string_view> lines;
  };

  void Read(const std::filesystem::path& path, File& file) const;

  std::vector<std::filesystem::path> folders_;
  Reach reach_;
  std::map<std::string, File> files_;
};

}  // namespace ridge
