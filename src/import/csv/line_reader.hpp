#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "import/input_file.hpp"

namespace ridge {

// Consecutive whole lines of a file, without their line ends.
struct LineBlock {
  std::vector<char> bytes;  // Padded as CsvRow needs.
  std::vector<std::string_view> lines;
  size_t first_line_number = 1;
  bool last_line_open = false;  // The file ends without a line end.
};

// Cuts a text file into blocks that fit a core's cache.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path) : file_(path) {}

  // Reuses the block's memory. Returns false, with no lines in the block, at the end.
  bool Next(LineBlock& block);

  [[nodiscard]] bool AtEnd() const { return at_end_; }
  [[nodiscard]] const InputFile& File() const { return file_; }

 private:
  std::string_view ReadPastLineEnd(std::vector<char>& bytes);

  InputFile file_;
  std::string unfinished_line_;
  size_t lines_read_ = 0;
  char line_end_ = '\n';
  bool at_end_ = false;
};

}  // namespace ridge
