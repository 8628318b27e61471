#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <fcntl.h>

// An append-only file of compressed, checksummed chunks. See docs/workload-format.md.
namespace ridge::record {

// The version of the chunk header and of the workload folder. New records do not change it.
inline constexpr uint32_t kFormatVersion = 2;

// When the events of a chunk happened, so that a reader can pass over it. Both 0 if it has none.
struct TimeSpan {
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
};

class ChunkWriter {
 public:
  // Throws Error if the file exists or cannot be made. A relative path starts at `folder`.
  explicit ChunkWriter(std::filesystem::path path, int folder = AT_FDCWD);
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

// Goes through a file chunk by chunk. All functions throw Error if it cannot be read or comes from
// a later version of the format.
class ChunkReader {
 public:
  explicit ChunkReader(std::filesystem::path path, uint64_t offset = 0);

  // Moves to the next chunk. False if there is none that is whole and matches its checksums.
  bool Next();
  // False if the chunk does not decompress.
  bool Load(std::string& payload);

  [[nodiscard]] uint64_t Offset() const { return offset_; }
  [[nodiscard]] TimeSpan Span() const { return span_; }
  // Why Next or Load gave false.
  [[nodiscard]] FileEnd End() const { return end_; }

 private:
  bool Stop(FileEnd end);

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  uint64_t offset_ = 0;
  uint64_t next_offset_;
  TimeSpan span_;
  std::string stored_;
  uint32_t payload_bytes_ = 0;
  FileEnd end_ = FileEnd::kWhole;
};

// Calls `read` with each payload, up to the first chunk that is not sound. Throws Error if the file
// cannot be read or comes from a later version of the format.
FileEnd ReadChunks(const std::filesystem::path& path,
                   const std::function<void(std::string_view)>& read);

// The error for anything written in a later version of the format.
[[noreturn]] void ThrowTooNew(const std::filesystem::path& path, int64_t version);

}  // namespace ridge::record
