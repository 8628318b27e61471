#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

struct gzFile_s;

namespace ridge {

// The bytes of a plain or gzipped file, read once from start to end, within the size limits.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  // Fills `buffer`, and returns less than `capacity` only at the end.
  size_t Read(char* buffer, size_t capacity);

  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }
  // Exact for a plain file; for a gzipped one, extrapolated from what has been read.
  [[nodiscard]] uint64_t ExpectedBytes() const;
  // Whether the end was that of a gzip stream with its last part missing.
  [[nodiscard]] bool CutOff() const { return cut_off_; }

 private:
  [[nodiscard]] uint64_t CompressionRatio() const;

  std::filesystem::path path_;
  uint64_t bytes_on_disk_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  uint64_t bytes_read_ = 0;
  bool cut_off_ = false;
};

// At most `count` bytes, decompressed.
std::string ReadFirstBytes(const std::filesystem::path& path, size_t count);

// Throws Error unless `path` is a regular file within the size limit. Returns its size.
uint64_t CheckedFileSize(const std::filesystem::path& path);

}  // namespace ridge
