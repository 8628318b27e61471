#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

// An append-only file of compressed, checksummed chunks. See docs/workload-format.md.
namespace ridge::record {

// The version of the chunk header and of the workload folder. New records do not change it.
inline constexpr uint32_t kFormatVersion = 1;

// When the events of a chunk happened, so that a reader can pass over it. Both 0 if it has none.
struct TimeSpan {
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
};

class ChunkWriter {
 public:
  // Throws Error if the file exists or cannot be made.
  explicit ChunkWriter(std::filesystem::path path);
  ~ChunkWriter();
  ChunkWriter(const ChunkWriter&) = delete;
  ChunkWriter& operator=(const ChunkWriter&) = delete;

  // The chunk is with the operating system when this returns. Throws Error.
  void Append(std::string_view payload, TimeSpan span = {});

 private:
  std::filesystem::path path_;
  int descriptor_;
  uint64_t size_ = 0;
};

enum class FileEnd { kWhole, kCutOff, kCorrupt };

// Calls `read` with each payload, up to the first chunk that is not sound. Throws Error if the file
// cannot be read or comes from a later version of the format.
FileEnd ReadChunks(const std::filesystem::path& path,
                   const std::function<void(std::string_view)>& read);

// The error for anything written in a later version of the format.
[[noreturn]] void ThrowTooNew(const std::filesystem::path& path, int64_t version);

}  // namespace ridge::record
